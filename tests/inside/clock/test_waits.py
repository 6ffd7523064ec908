import pytest

from tests.inside.clock.loading import about, call, cases_in, simulated

LONGEST_SUBPROCESS_NAP = 0.05  # subprocess polls its child, on a real clock too
each_wait = pytest.mark.parametrize("wait", cases_in("waits"))


@pytest.fixture(scope="module")
def session():
    with simulated("waits") as session:
        yield session


@each_wait
def test_a_wait_ends_at_its_timeout(session, wait):
    run = call(session, "_happened", wait, 2.5, 50)
    assert run.result is False
    assert run.elapsed == about(2.5)


@each_wait
def test_a_wait_ends_early_when_its_event_happens(session, wait):
    run = call(session, "_happened", wait, 50, 1.25)
    assert run.result is True
    assert 1.25 <= run.elapsed <= 1.255 + LONGEST_SUBPROCESS_NAP * wait.startswith("subprocess")


def test_a_connection_that_is_never_accepted_times_out(session):
    run = call(session, "_connect_to_a_full_backlog", 12.5)
    assert run.result is False
    assert run.elapsed == about(12.5)
