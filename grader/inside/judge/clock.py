"""What the simulated and the real clock have in common: a queue of events, and a loop that runs a call."""

import heapq
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NoReturn

from grader.inside.protocol.encoding import Message

if TYPE_CHECKING:
    from grader.inside.judge.call import Call
    from grader.inside.judge.control import Process

Handlers = dict[type, Callable[["Process", Any], None]]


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


class Clock(ABC):
    def __init__(self) -> None:
        self._events: list[tuple[int, Rank, int, Event]] = []
        self._order = itertools.count()

    @property
    @abstractmethod
    def now(self) -> int: ...

    @abstractmethod
    def handlers(self) -> Handlers:
        """For the messages that only this clock understands."""

    @abstractmethod
    def run(self, call: "Call") -> NoReturn:
        """Let time pass until something raises CallOver."""

    @abstractmethod
    def deliver(self, process: "Process", message: Message) -> None: ...

    @abstractmethod
    def joined(self, process: "Process") -> None: ...

    @abstractmethod
    def disturbed(self) -> None:
        """A process has ended or has been sent a signal."""

    def at(self, due: int, rank: Rank, action: Callable[[], None]) -> Event:
        event = Event(max(due, self.now), action)
        heapq.heappush(self._events, (event.due, rank, next(self._order), event))
        return event

    def next_due(self) -> int | None:
        while self._events and self._events[0][-1].action is None:
            heapq.heappop(self._events)
        return self._events[0][0] if self._events else None

    def fire_next(self, reverse: bool = False) -> None:
        """Fire the next event, with those of the same time and rank."""
        if self.next_due() is None:
            return
        moment, events = self._events[0][:2], []
        while self._events and self._events[0][:2] == moment:
            events.append(heapq.heappop(self._events)[-1])
        for event in reversed(events) if reverse else events:
            if event.action:
                event.action()
