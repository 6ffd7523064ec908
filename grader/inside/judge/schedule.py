"""The judge's clock, and the events that are due on it."""

import heapq
import itertools
import time
from collections.abc import Callable
from enum import IntEnum

from grader.inside.settings import TICKS_PER_SECOND

LONGEST_HOLDS_SECONDS = 20.0  # in all, since a process that was announced may never start


class Rank(IntEnum):
    """Breaks ties as reality does: a timeout of one second ends before a one-second fetch arrives."""

    TIMER = 0
    WORK = 1


class Event:
    def __init__(self, due: int, action: Callable[[], None]) -> None:
        self.due = due
        self.action: Callable[[], None] | None = action

    def cancel(self) -> None:
        self.action = None


class Schedule:
    """Simulated time stands still until `fire_next`. Without a page to write it to, time is real."""

    def __init__(self, page: memoryview | None) -> None:
        self._page = page
        self._events: list[tuple[int, Rank, int, Event]] = []
        self._order = itertools.count()
        self._real_origin = time.monotonic()
        self._holds, self._held_at = 0, 0.0
        self._hold_left = LONGEST_HOLDS_SECONDS
        if page is not None:
            page[0] = 0

    @property
    def now(self) -> int:
        if self._page is not None:
            return self._page[0]
        real = time.monotonic()
        return round((real - self._held(real) - self._real_origin) * TICKS_PER_SECOND)

    def hold(self) -> None:
        """Stop real time from counting until as many releases have come."""
        if not self._holds:
            self._held_at = time.monotonic()
        self._holds += 1

    def release(self) -> None:
        if self._holds == 1:
            held = self._held(time.monotonic())
            self._real_origin += held
            self._hold_left -= held
        self._holds = max(0, self._holds - 1)

    def _held(self, real: float) -> float:
        return min(real - self._held_at, self._hold_left) if self._holds else 0

    def at(self, due: int, rank: Rank, action: Callable[[], None]) -> Event:
        event = Event(max(due, self.now), action)
        heapq.heappush(self._events, (event.due, rank, next(self._order), event))
        return event

    def next_due(self) -> int | None:
        while self._events and self._events[0][-1].action is None:
            heapq.heappop(self._events)
        return self._events[0][0] if self._events else None

    def fire_next(self) -> None:
        """Fire the next event, with those of the same time and rank."""
        if (due := self.next_due()) is None:
            return
        if self._page is not None:
            self._page[0] = due
        moment, events = self._events[0][:2], []
        while self._events and self._events[0][:2] == moment:
            events.append(heapq.heappop(self._events)[-1])
        for event in events:
            if event.action:
                event.action()
