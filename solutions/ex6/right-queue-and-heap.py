"""A queue of turns that are ready, and a heap of sleepers."""

import heapq
import itertools
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from fiber_api import Fiber, Sleep


class Scheduler:
    def __init__(self) -> None:
        self.ready: deque[tuple[Fiber, Callable[[Any], object], object]] = deque()
        self.sleepers: list[tuple[float, int, Fiber]] = []
        self.tie_breakers = itertools.count()  # generators cannot be compared

    def spawn(self, fiber: Fiber) -> None:
        self.resume(fiber, None)

    def resume(self, fiber: Fiber, value: object) -> None:
        self.ready.append((fiber, fiber.send, value))

    def throw(self, fiber: Fiber, error: Exception) -> None:
        self.ready.append((fiber, fiber.throw, error))

    def run(self) -> None:
        while self.ready or self.sleepers:
            while self.sleepers and self.sleepers[0][0] <= time.monotonic():
                self.resume(heapq.heappop(self.sleepers)[-1], None)
            if self.ready:
                self.take_turn(*self.ready.popleft())
            else:
                time.sleep(max(0, self.sleepers[0][0] - time.monotonic()))

    def take_turn(self, fiber: Fiber, enter: Callable[[Any], object], argument: object) -> None:
        try:
            wish = enter(argument)
        except StopIteration:
            return
        if wish is None:
            self.resume(fiber, None)
        elif isinstance(wish, Sleep):
            heapq.heappush(self.sleepers, (time.monotonic() + wish.seconds, next(self.tie_breakers), fiber))
