"""Modelled cores. Busy processes share them equally; the threads of one share its one, as under the GIL."""

import math
from collections import Counter
from collections.abc import Callable

from grader.inside.judge.clock import Clock, Event, Rank
from grader.inside.settings import CORES


class Job:
    def __init__(self, process: int, ticks: int, on_done: Callable[[], None]) -> None:
        self.process, self.on_done = process, on_done
        self.left = float(ticks)
        self.speed = 0.0


class Cores:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._jobs: list[Job] = []
        self._updated = 0
        self._next_done: Event | None = None

    def start(self, job: Job) -> Callable[[], None]:
        """Returns a function that abandons it."""
        self._catch_up()
        self._jobs.append(job)
        self._plan()
        return lambda: self._abandon(job)

    def _abandon(self, job: Job) -> None:
        self._catch_up()
        self._jobs.remove(job)
        self._plan()

    def _catch_up(self) -> None:
        now = self._clock.now
        for job in self._jobs:
            job.left -= (now - self._updated) * job.speed
        self._updated = now

    def _plan(self) -> None:
        if self._next_done:
            self._next_done.cancel()
        if not self._jobs:
            return
        threads = Counter(job.process for job in self._jobs)
        share = min(1.0, CORES / len(threads))
        for job in self._jobs:
            job.speed = share / threads[job.process]
        soonest = min(job.left / job.speed for job in self._jobs)
        self._next_done = self._clock.at(self._updated + math.ceil(soonest - 1e-3), Rank.WORK, self._finish)

    def _finish(self) -> None:
        self._catch_up()
        done = [job for job in self._jobs if job.left < 0.01]
        self._jobs = [job for job in self._jobs if job.left >= 0.01]
        self._plan()
        for job in done:
            job.on_done()
