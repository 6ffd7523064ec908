import pytest

from tests.inside.clock.loading import about, call, cases_in, simulated


@pytest.fixture(scope="module")
def session():
    with simulated("readings") as session:
        yield session


@pytest.mark.parametrize("clock", cases_in("readings"))
def test_a_clock_moves_by_the_time_slept(session, clock):
    run = call(session, "_before_and_after_a_sleep", clock, 37)
    before, after = run.result
    assert after - before == about(37)
    assert run.elapsed == about(37)


def test_todays_date_agrees_with_the_clock(session):
    today, by_the_clock = call(session, "_todays_date").result
    assert today == by_the_clock


def test_cpu_clocks_do_not_count_a_sleep(session):
    assert max(call(session, "_cpu_clocks_across_a_sleep", 50).result) < 10


def test_no_two_readings_are_equal(session):
    readings = call(session, "_successive_readings").result
    assert readings == sorted(set(readings))


def test_the_time_of_day_is_the_same_in_every_run(session):
    first, second = (call(session, "_before_and_after_a_sleep", "time_time", seconds) for seconds in (1, 2))
    assert first.result[0] == about(second.result[0])
