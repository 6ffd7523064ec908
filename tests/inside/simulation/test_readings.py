import pytest

from tests.inside.simulation.loading import about, call, cases_in, loaded


@pytest.fixture(scope="module")
def calls():
    with loaded("readings") as calls:
        yield calls


@pytest.mark.parametrize("clock", cases_in("readings"))
def test_a_clock_moves_by_the_time_slept(calls, clock):
    run = call(calls, "_before_and_after_a_sleep", clock, 37)
    before, after = run.result
    assert after - before == about(37)
    assert run.elapsed == about(37)


def test_todays_date_agrees_with_the_clock(calls):
    today, by_the_clock = call(calls, "_todays_date").result
    assert today == by_the_clock


def test_cpu_clocks_do_not_count_a_sleep(calls):
    assert max(call(calls, "_cpu_clocks_across_a_sleep", 50).result) < 10


def test_no_two_readings_are_equal(calls):
    readings = call(calls, "_successive_readings").result
    assert readings == sorted(set(readings))


def test_the_time_of_day_is_the_same_in_every_run(calls):
    first, second = (call(calls, "_before_and_after_a_sleep", "time_time", seconds) for seconds in (1, 2))
    assert first.result[0] == about(second.result[0])
