from grader.inside.judge import schedule as module
from grader.inside.judge.schedule import LONGEST_HOLDS_SECONDS, Rank, Schedule


def test_a_timeout_ends_before_work_of_the_same_length():
    schedule, fired = Schedule(memoryview(bytearray(8)).cast("q")), []
    schedule.at(5, Rank.WORK, lambda: fired.append("work"))
    schedule.at(5, Rank.TIMER, lambda: fired.append("timer"))
    schedule.at(1, Rank.TIMER, lambda: fired.append("cancelled")).cancel()
    schedule.fire_next()
    assert (schedule.now, fired) == (5, ["timer"])


def test_the_real_clock_stands_still_while_processes_start(monkeypatch):
    class Time:
        seconds = 100.0

        def monotonic(self):
            return self.seconds

    monkeypatch.setattr(module, "time", real := Time())
    schedule, readings = Schedule(None), []
    for step in (schedule.release, schedule.hold, schedule.hold, schedule.release, schedule.release, schedule.hold):
        step()
        real.seconds += 1
        readings.append(schedule.now / 1e6)
    assert readings == [1, 1, 1, 1, 2, 2]
    real.seconds += LONGEST_HOLDS_SECONDS
    assert schedule.now / 1e6 == 6
