import pytest

from grader.grading.calls import Calls
from grader.grading.session import Session
from grader.submission.files import Submission
from tests.calling import calls_of, encoded, exercise_with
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


@pytest.mark.parametrize("reader", ["logging", "asyncio"])
def test_an_earlier_submission_does_not_move_the_clocks_of_the_next(reader):
    """A preloaded module may read the clock before any call has begun."""
    earlier = "import time\ndef main():\n    time.sleep(50)"
    source = f"""
        import time, {reader}
        def main():
            began = time.time()
            time.sleep(2)
            return began, time.time() - began, time.monotonic()
    """
    with exercise_with() as exercise, calls_of(source, exercise) as first:
        alone = call(first, "main").result
        for text in (earlier, source):
            session = Session(first.session.sandbox, exercise, Submission("answer.py", encoded(text)), False)
            run = call(Calls(session), "main")
    assert run.result == alone and alone[1] == about(2)
