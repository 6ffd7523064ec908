import pytest

from tests.inside.clock.loading import about, call, cases_in, simulated

each_wait = pytest.mark.parametrize("wait", cases_in("async_waits"))


@pytest.fixture(scope="module")
def session():
    with simulated("async_waits") as session:
        yield session


@each_wait
def test_a_wait_ends_at_its_timeout(session, wait):
    run = call(session, "_happened", wait, 12.5, 50)
    assert run.result is False
    assert run.elapsed == about(12.5)


@each_wait
def test_a_wait_ends_early_when_its_event_happens(session, wait):
    run = call(session, "_happened", wait, 50, 7.25)
    assert run.result is True
    assert run.elapsed == about(7.25)
