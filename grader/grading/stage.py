"""The object behind the `submission`, `web` and `workload` fixtures of one check. docs/suites.md describes it."""

import hashlib
import heapq
import os
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from grader.grading.run import Evidence, Run
from grader.grading.session import Session
from grader.inside.settings import CORES, TICKS_PER_SECOND
from grader.sandbox.trace import Fate, Request, Task, Try

Durations = float | Sequence[float]
Setbacks = Sequence[tuple[float, Fate]]  # tries that go wrong before the one that counts


def new_seed() -> str:
    """The seed makes the secret answers. It never enters the sandbox."""
    return os.urandom(16).hex()


class Pages(NamedTuple):
    urls: list[str]
    bodies: list[str]
    paths: list[str]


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
        self._tasks: dict[str, Task] = {}
        self.evidence = Evidence()

    def pages(
        self,
        count: int,
        latency: Durations,
        failing: Collection[int] = (),
        setbacks: dict[int, Setbacks] | None = None,
        pieces: int = 1,
        size: int = 0,
    ) -> Pages:
        """Pages that answer after their latency; those at the `failing` positions with HTTP 500."""
        origin, pages = f"http://127.0.0.1:{self._session.wait_until_loaded().port}", Pages([], [], [])
        for position, (name, seconds) in enumerate(self._named(count, latency, failing)):
            path, body = f"/page/{name}", self.secret(name).rjust(size, "é")
            tries = _tries(seconds, position in failing, (setbacks or {}).get(position, ()))
            self._tasks[path] = Task("request", tries, body, "request", pieces)
            for column, value in zip(pages, (origin + path, body, path), strict=True):
                column.append(value)
        return pages

    def jobs(
        self,
        count: int,
        cost: Durations,
        failing: Collection[int] = (),
        setbacks: dict[int, Setbacks] | None = None,
        cpu: bool = True,
        noun: str = "job",
    ) -> Jobs:
        """Inputs for a work function; those at the `failing` positions raise ValueError at their end."""
        jobs = Jobs([], [], [])
        for position, (name, seconds) in enumerate(self._named(count, cost, failing)):
            key, earlier = f"{name}:{seconds:g}", (setbacks or {}).get(position, ())
            jobs.inputs.append(key)
            jobs.results.append(self.job(key, seconds, self.secret(name), position in failing, earlier, cpu, noun))
            jobs.costs.append(seconds)
        return jobs

    def job(
        self,
        key: str,
        cost: float,
        answer: Any = None,
        fails: bool = False,
        setbacks: Setbacks = (),
        cpu: bool = True,
        noun: str = "job",
    ) -> Any:
        """One input of your own choosing. Returns its answer, which is a secret unless you give one."""
        answer = self.secret(key) if answer is None else answer
        kind: Literal["job", "call"] = "job" if cpu else "call"
        self._tasks[key] = Task(kind, _tries(cost, fails, setbacks), answer, noun)
        return answer

    def secret(self, label: str) -> str:
        """A string that begins with the label and cannot be guessed."""
        return f"{label}-{_digest(self._seed + label)[:24]}"

    def call(self, function: str, *arguments: Any, driver: str | None = None, on_loop: bool = False) -> Run:
        """Call the submission in a fresh process, or call `driver(function, *arguments)` of driver.py."""
        module = self._session.exercise.manifest.file.removesuffix(".py")
        tasks = dict(self._tasks)
        trace, limits = self._session.call(Request(module, function, list(arguments), driver, on_loop), tasks)
        return Run(trace, limits, tasks, self.evidence)

    def _named(self, count: int, durations: Durations, failing: Collection[int]) -> list[tuple[str, float]]:
        if isinstance(durations, int | float):
            seconds = [float(durations)] * count
            if count > 1:
                # Results gathered as they finish must come out wrong every time, not only when a race says so.
                seconds[-2] = round(seconds[-2] + 0.001, 6)
        else:
            seconds = list(durations)
        if len(seconds) != count:
            raise ValueError(f"{count} were asked for, with {len(seconds)} durations")
        # Names are the same for every seed and in no order, so that sorting by them is always wrong.
        batch = f"{len(self._tasks)} {seconds} {sorted(failing)}"
        return [(_digest(f"{batch} {position}")[:8], each) for position, each in enumerate(seconds)]


def _tries(seconds: float, fails: bool, setbacks: Setbacks) -> list[Try]:
    last: tuple[float, Fate] = seconds, "fails" if fails else "answers"
    if odd := [fate for _, fate in setbacks if fate not in ("answers", "fails", "crashes")]:
        raise ValueError(f'a setback "answers", "fails" or "crashes", not {odd[0]!r}')
    return [Try(round(duration * TICKS_PER_SECOND), fate) for duration, fate in (*setbacks, last)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
