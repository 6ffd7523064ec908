import pytest

from tests.inside.simulation.loading import about, call, cases_in, loaded

LONGEST_SUBPROCESS_NAP = 0.05  # subprocess polls its child, on a real clock too
each_wait = pytest.mark.parametrize("wait", cases_in("waits"))


@pytest.fixture(scope="module")
def calls():
    with loaded("waits") as calls:
        yield calls


@each_wait
def test_a_wait_ends_at_its_timeout(calls, wait):
    run = call(calls, "_happened", wait, 2.5, 50)
    assert run.result is False
    assert run.elapsed == about(2.5)


@each_wait
def test_a_wait_ends_early_when_its_event_happens(calls, wait):
    run = call(calls, "_happened", wait, 50, 1.25)
    assert run.result is True
    assert 1.25 <= run.elapsed <= 1.255 + LONGEST_SUBPROCESS_NAP * wait.startswith("subprocess")


def test_a_connection_that_is_never_accepted_times_out(calls):
    run = call(calls, "_connect_to_a_full_backlog", 12.5)
    assert run.result is False
    assert run.elapsed == about(12.5)
