import pytest

from tests.inside.clock.loading import about, call, cases_in, simulated


@pytest.fixture(scope="module")
def session():
    with simulated("timers") as session:
        yield session


@pytest.mark.parametrize("timer", cases_in("timers"))
def test_a_timer_takes_its_time(session, timer):
    assert call(session, timer, 24).elapsed == about(24)


def test_an_alarm_tells_what_is_left_and_can_be_withdrawn(session):
    run = call(session, "_alarm_remainders")
    assert run.result == [about(6), 6, 0]
    assert run.elapsed == about(24)


def test_a_bad_length_of_sleep_raises_as_usual(session):
    assert call(session, "_errors_of_bad_sleeps").result == ["ValueError", "TypeError", "TypeError", "ValueError"]
