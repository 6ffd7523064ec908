"""The objects behind the `submission`, `web` and `workload` fixtures of one check."""

import hashlib
import heapq
import os
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from grader.grading.run import Evidence, Run
from grader.grading.session import Session
from grader.inside.settings import CORES, TICKS_PER_SECOND
from grader.sandbox.trace import Request, Task

Durations = float | Sequence[float]


def new_seed() -> str:
    """The seed makes the secret answers. It never enters the sandbox."""
    return os.urandom(16).hex()


class Pages(NamedTuple):
    urls: list[str]
    bodies: list[str]


class Jobs(NamedTuple):
    inputs: list[str]
    results: list[str]
    costs: list[float]

    @property
    def next_free_core_seconds(self) -> float:
        """The time taken by handing each job, in order, to the next free core."""
        cores = [0.0] * CORES
        for cost in self.costs:
            heapq.heapreplace(cores, cores[0] + cost)
        return max(cores)


class Stage:
    def __init__(self, session: Session, seed: str) -> None:
        self._session, self._seed = session, seed
        self._pages: dict[str, Task] = {}
        self._jobs: dict[str, Task] = {}
        self.evidence = Evidence()

    def pages(self, count: int, latency: Durations, failing: Collection[int] = ()) -> Pages:
        """Pages that answer after their latency; those at the `failing` positions with HTTP 500."""
        tasks = self._tasks(count, latency, failing)
        paths = [f"/page/{name}" for name in tasks]
        self._pages.update(zip(paths, tasks.values(), strict=True))
        origin = f"http://127.0.0.1:{self._session.port}"
        return Pages([origin + path for path in paths], [task.answer for task in tasks.values()])

    def jobs(self, count: int, cost: Durations, failing: Collection[int] = ()) -> Jobs:
        """Inputs for a work function; those at the `failing` positions raise ValueError at their end."""
        tasks = self._tasks(count, cost, failing)
        costs = [task.ticks / TICKS_PER_SECOND for task in tasks.values()]
        inputs = [f"{name}:{seconds:g}" for name, seconds in zip(tasks, costs, strict=True)]
        self._jobs.update(zip(inputs, tasks.values(), strict=True))
        return Jobs(inputs, [task.answer for task in tasks.values()], costs)

    def call(self, function: str, *arguments: Any, driver: str | None = None) -> Run:
        """Call the submission in a fresh process, or call `driver(function, *arguments)` of driver.py."""
        module = self._session.exercise.manifest.file.removesuffix(".py")
        request = Request(module, function, list(arguments), driver)
        trace, limits = self._session.call(request, self._pages, self._jobs)
        return Run(trace, limits, self._pages | self._jobs, self.evidence)

    def _tasks(self, count: int, seconds: Durations, failing: Collection[int]) -> dict[str, Task]:
        if isinstance(seconds, int | float):
            ticks = [round(seconds * TICKS_PER_SECOND)] * count
            if count > 1:
                # Results gathered as they finish must come out wrong every time, not only when a race says so.
                ticks[-2] += TICKS_PER_SECOND // 1000
        else:
            ticks = [round(each * TICKS_PER_SECOND) for each in seconds]
        if len(ticks) != count:
            raise ValueError(f"{count} were asked for, with {len(ticks)} durations")
        # Names are the same for every seed and in no order, so that sorting by them is always wrong.
        batch = f"{len(self._pages)} {len(self._jobs)} {ticks} {sorted(failing)}"
        tasks = {}
        for position, duration in enumerate(ticks):
            name = _digest(f"{batch} {position}")[:8]
            tasks[name] = Task(duration, f"{name}-{_digest(self._seed + name)[:24]}", position in failing)
        return tasks


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
