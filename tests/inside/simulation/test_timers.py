import pytest

from tests.inside.simulation.loading import about, call, cases_in, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("timers") as calls:
        yield calls


@pytest.mark.parametrize("timer", cases_in("timers"))
def test_a_timer_takes_its_time(calls, timer):
    assert call(calls, timer, 24).elapsed == about(24)


def test_an_alarm_tells_what_is_left_and_can_be_withdrawn(calls):
    run = call(calls, "_alarm_remainders")
    assert run.result == [about(6), 6, 0]
    assert run.elapsed == about(24)


def test_a_bad_length_of_sleep_raises_as_usual(calls):
    assert call(calls, "_errors_of_bad_sleeps").result == ["ValueError", "TypeError", "TypeError", "ValueError"]
