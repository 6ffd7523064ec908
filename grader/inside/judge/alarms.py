"""SIGALRM on the simulated clock: one timer for each process."""

import os
import signal
from contextlib import suppress

from grader.inside.judge.schedule import Event, Rank, Schedule


class Alarms:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._timers: dict[int, tuple[Event, int]] = {}

    def get(self, process: int) -> tuple[int, int]:
        if process not in self._timers:
            return 0, 0
        event, interval = self._timers[process]
        return event.due - self._schedule.now, interval

    def set(self, process: int, delay: int, interval: int) -> None:
        def ring() -> None:
            self.set(process, 0, 0)
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGALRM)
                self.set(process, interval, interval)

        if process in self._timers:
            self._timers.pop(process)[0].cancel()
        if delay:
            self._timers[process] = self._schedule.at(self._schedule.now + delay, Rank.TIMER, ring), interval
