from types import SimpleNamespace

from grader.inside.judge import real_clock
from grader.inside.judge.clock import Rank
from grader.inside.judge.real_clock import MAX_HOLD_SECONDS, RealClock
from grader.inside.judge.simulated_clock import SimulatedClock


class ManualClock(SimulatedClock):
    def __init__(self):
        super().__init__(memoryview(bytearray(8)).cast("q"), None)

    def jump(self):
        self._page[0] = self.next_due()
        self.fire_next()


def test_a_timeout_ends_before_work_of_the_same_length():
    clock, fired = ManualClock(), []
    clock.at(5, Rank.WORK, lambda: fired.append("work"))
    clock.at(5, Rank.TIMER, lambda: fired.append("timer"))
    clock.at(1, Rank.TIMER, lambda: fired.append("cancelled")).cancel()
    clock.jump()
    assert (clock.now, fired) == (5, ["timer"])


def test_the_real_clock_stands_still_while_processes_start(monkeypatch):
    class Time:
        seconds = 100.0

        def monotonic(self):
            return self.seconds

    monkeypatch.setattr(real_clock, "time", real := Time())
    clock, readings = RealClock(), []
    real.seconds += 9  # the caller's own start
    for step in (clock.release, clock.hold, clock.hold, clock.release, clock.release, clock.hold):
        step()
        real.seconds += 1
        readings.append(clock.now / 1e6)
    assert readings == [1, 1, 1, 1, 2, 2]
    real.seconds += MAX_HOLD_SECONDS
    assert clock.now / 1e6 == 2 + 9 + 3 + 1


def test_the_real_clock_runs_on_if_a_child_is_heard_before_its_parent(monkeypatch):
    monkeypatch.setattr(real_clock, "time", real := SimpleNamespace(monotonic=lambda: 100))
    clock = RealClock()
    for step in (clock.release, clock.release, clock.hold):
        step()
    real.monotonic = lambda: 101
    assert clock.now == 1e6
