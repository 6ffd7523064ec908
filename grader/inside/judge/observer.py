"""Where the caller spends its time, and how long its event loop keeps others waiting."""

from collections.abc import Callable

from grader.inside.judge.schedule import Schedule

MOST_STACKS = 100
MOST_WAITS = 2000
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
        self.stacks = {"[]": 0}
        self.waits: list[tuple[int, int]] = []  # from when on the caller was at which of the stacks
        self.stalls: list[tuple[int, int]] = []
        self._stall_start: int | None = None

    def ask(self, about: str = "caller") -> None:
        if self.send and not self.answer_due:
            self.answer_due = True
            self.send(about)

    def saw(self, stack: str, blocked: bool) -> None:
        self.answer_due = False
        self.stack = stack if len(stack) < LONGEST_STACK else "[]"
        if len(self.stacks) < MOST_STACKS:
            self.stacks.setdefault(self.stack, len(self.stacks))
        number = self.stacks.get(self.stack, 0)
        if len(self.waits) < MOST_WAITS and (not self.waits or self.waits[-1][1] != number):
            self.waits.append((self._schedule.now, number))
        if blocked:
            self.open_stall()
        else:
            self.close_stall()

    def open_stall(self) -> None:
        if self._stall_start is None:
            self._stall_start = self._schedule.now

    def saw_blocked_until(self, moment: int) -> None:
        if self._stall_start is None:
            self._add_stall(self._schedule.now, moment)

    def close_stall(self) -> None:
        if self._stall_start is not None:
            self._add_stall(self._stall_start, self._schedule.now)
        self._stall_start = None

    def _add_stall(self, start: int, end: int) -> None:
        if end - start >= SHORTEST_STALL:
            self.stalls.append((start, end))
        if len(self.stalls) > MOST_STALLS:
            self.stalls.remove(min(self.stalls, key=lambda stall: stall[1] - stall[0]))
