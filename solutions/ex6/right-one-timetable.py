"""Every turn is an event in one timetable. To be ready is to be due now."""

import sched
from collections.abc import Callable

from fiber_api import Fiber, Sleep


class Scheduler:
    def __init__(self) -> None:
        self.timetable = sched.scheduler()

    def spawn(self, fiber: Fiber) -> None:
        self.book(fiber, fiber.__next__)

    def resume(self, fiber: Fiber, value: object) -> None:
        self.book(fiber, lambda: fiber.send(value))

    def throw(self, fiber: Fiber, error: Exception) -> None:
        self.book(fiber, lambda: fiber.throw(error))

    def run(self) -> None:
        self.timetable.run()

    def book(self, fiber: Fiber, enter: Callable[[], object], delay: float = 0) -> None:
        self.timetable.enter(delay, 0, self.take_turn, (fiber, enter))

    def take_turn(self, fiber: Fiber, enter: Callable[[], object]) -> None:
        try:
            wish = enter()
        except StopIteration:
            return
        match wish:
            case None:
                self.book(fiber, fiber.__next__)
            case Sleep(seconds):
                self.book(fiber, fiber.__next__, seconds)
