import pytest

from tests.inside.simulation.loading import about, call, loaded

WAITS = {
    "in_a_child": "lock reentrant_lock semaphore event condition barrier queue_get queue_put pipe_poll connection_wait",
    "in_the_parent": "process_join pool_get pool_wait pool_imap executor_result manager_event",
}
each_wait = pytest.mark.parametrize(("side", "wait"), [(side, wait) for side in WAITS for wait in WAITS[side].split()])
each_method = pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])


@pytest.fixture(scope="module")
def calls():
    with loaded("process_waits") as calls:
        yield calls


@each_wait
@each_method
def test_a_wait_ends_at_its_timeout(calls, method, side, wait):
    run = call(calls, side, method, 12.5, 50)
    assert run.result[wait] == [False, about(12.5)]
    assert run.elapsed == about(12.5)


@each_wait
@each_method
def test_a_wait_ends_early_when_its_event_happens(calls, method, side, wait):
    run = call(calls, side, method, 50, 7.25)
    assert run.result[wait] == [True, about(7.25)]
    assert run.elapsed == about(7.25)


def test_a_timeout_of_zero_returns_at_once(calls):
    run = call(calls, "poll_without_waiting")
    assert run.result == []
    assert run.elapsed == 0
