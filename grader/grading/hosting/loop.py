"""Runs ordinary blocking code on simulated time, with a greenlet for each operation or client."""

import itertools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from greenlet import GreenletExit, getcurrent, greenlet

from grader.inside.protocol.host import Action
from grader.inside.settings import TICKS_PER_SECOND

MAX_INTERRUPTIONS = 100


class _Wait(NamedTuple):
    condition: Callable[[], object]
    deadline: int | None


class Task(greenlet):
    loop: "Loop"
    number: int


def current_loop() -> "Loop | None":
    task = getcurrent()
    return task.loop if isinstance(task, Task) else None


class Loop:
    def __init__(self) -> None:
        self.now = 0
        self.actions: list[Action] = []
        self.on_error: Callable[[BaseException], None] = _raise  # for an exception that ends a task
        self._numbers = itertools.count(1)
        self._waiting: dict[Task, _Wait] = {}

    def spawn(self, function: Callable[[], Any]) -> Task:
        def run() -> None:
            try:
                function()
            except (GreenletExit, KeyboardInterrupt):
                raise
            except BaseException as error:
                self.on_error(error)

        task = Task(run)
        task.loop, task.number = self, next(self._numbers)
        self._waiting[task] = _Wait(lambda: True, None)
        return task

    def cancel(self, task: Task) -> None:
        if self._waiting.pop(task, None):
            task.parent = getcurrent()
            task.throw()

    def interrupt(self, error: type[BaseException]) -> None:
        """Raise it in every task that has begun, again and again until the task ends."""
        for _ in range(MAX_INTERRUPTIONS):
            for task in list(self._waiting):
                if self._waiting.pop(task, None) and task:
                    task.parent = getcurrent()
                    task.throw(error)

    def wait_until(self, condition: Callable[[], object], timeout: float | None = None) -> bool:
        """For a task. Returns whether the condition holds."""
        task: Any = getcurrent()
        deadline = None if timeout is None else self.now + max(0, round(timeout * TICKS_PER_SECOND))
        while not condition() and (deadline is None or self.now < deadline):
            self._waiting[task] = _Wait(condition, deadline)
            # asyncio keeps the running loop for each thread, and all of our tasks share one.
            asyncio: Any = sys.modules.get("asyncio")
            if running := asyncio and asyncio._get_running_loop():
                asyncio._set_running_loop(None)
            try:
                task.parent.switch()
            finally:
                if running:
                    asyncio._set_running_loop(running)
        return bool(condition())

    def run(self) -> None:
        """Until every task waits. Those that have waited longest go first."""
        while ready := [task for task, wait in self._waiting.items() if self._is_over(wait)]:
            for task in ready:
                if self._waiting.pop(task, None):
                    task.parent = getcurrent()
                    task.switch()

    def next_deadline(self) -> int | None:
        return min((wait.deadline for wait in self._waiting.values() if wait.deadline is not None), default=None)

    def _is_over(self, wait: _Wait) -> bool:
        return bool(wait.condition()) or (wait.deadline is not None and wait.deadline <= self.now)


def _raise(error: BaseException) -> None:
    raise error
