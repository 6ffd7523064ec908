"""Where the caller spends its time, and how long its event loop keeps others waiting."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from grader.inside.judge.schedule import Schedule

MOST_STACKS = 50
MOST_STALLS = 1000
LONGEST_STACK = 10_000
SHORTEST_STALL = 1000  # ticks


class Observer:
    """Stacks are the submission's own words, kept as text."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self.send: Callable[[object], None] | None = None  # to the inspector, once it has connected
        self.answer_due = False
        self.stack = self.others = "[]"
        self.waits: Counter[str] = Counter()
        self.stalls: list[dict[str, Any]] = []
        self._stall: Counter[str] | None = None
        self._stall_start = self._counted_until = 0

    def ask(self, about: str = "caller") -> None:
        if self.send and not self.answer_due:
            self.answer_due = True
            self.send(about)

    def saw(self, stack: str, blocked: bool) -> None:
        self._count_time()
        self.answer_due = False
        self.stack = stack if len(stack) < LONGEST_STACK else "[]"
        if blocked:
            self.open_stall()
        else:
            self.close_stall()

    def open_stall(self) -> None:
        self._count_time()
        if self._stall is None:
            self._stall, self._stall_start = Counter(), self._schedule.now

    def close_stall(self) -> None:
        self._count_time()
        stall, self._stall = self._stall, None
        end = self._counted_until
        if stall and end - self._stall_start >= SHORTEST_STALL:
            stack, ticks = stall.most_common(1)[0]
            self.stalls.append({"start": self._stall_start, "end": end, "stack": stack, "stack_ticks": ticks})
        if len(self.stalls) > MOST_STALLS:
            self.stalls.remove(min(self.stalls, key=lambda stall: stall["end"] - stall["start"]))

    def _count_time(self) -> None:
        now = self._schedule.now
        passed, self._counted_until = now - self._counted_until, now
        for tally in (self.waits, self._stall):
            if passed and tally is not None and (self.stack in tally or len(tally) < MOST_STACKS):
                tally[self.stack] += passed
