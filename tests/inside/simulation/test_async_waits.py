import pytest

from tests.inside.simulation.loading import about, call, cases_in, loaded

each_wait = pytest.mark.parametrize("wait", cases_in("async_waits"))


@pytest.fixture(scope="module")
def calls():
    with loaded("async_waits") as calls:
        yield calls


@each_wait
def test_a_wait_ends_at_its_timeout(calls, wait):
    run = call(calls, "_happened", wait, 12.5, 50)
    assert run.result is False
    assert run.elapsed == about(12.5)


@each_wait
def test_a_wait_ends_early_when_its_event_happens(calls, wait):
    run = call(calls, "_happened", wait, 50, 7.25)
    assert run.result is True
    assert run.elapsed == about(7.25)
