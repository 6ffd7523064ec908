"""ex6: this runs each fiber to its end before the next, and cannot suspend one. lesson.md has the task."""

import time

from fiber_api import Fiber, Sleep, Suspend


class Scheduler:
    def __init__(self) -> None:
        self.ready: list[Fiber] = []

    def spawn(self, fiber: Fiber) -> None:
        """Queue a new fiber. A running fiber may call this too."""
        self.ready.append(fiber)

    def resume(self, fiber: Fiber, value: object) -> None:
        """Queue a suspended fiber. At its turn, its `yield Suspend()` gives the value."""
        raise NotImplementedError("resume is yours to write")

    def throw(self, fiber: Fiber, error: Exception) -> None:
        """Queue a suspended fiber. At its turn, its `yield Suspend()` raises the error."""
        raise NotImplementedError("throw is yours to write")

    def run(self) -> None:
        """Run fibers until none is ready or asleep."""
        while self.ready:
            for wish in self.ready.pop(0):
                if isinstance(wish, Sleep):
                    time.sleep(wish.seconds)
                elif isinstance(wish, Suspend):
                    break


if __name__ == "__main__":
    began = time.perf_counter()

    def brew(drink: str, seconds: float) -> Fiber:
        yield Sleep(seconds)
        print(f"{drink} takes {seconds} s, and is ready after {time.perf_counter() - began:.1f} s")

    scheduler = Scheduler()
    for drink, seconds in (("tea", 1.5), ("coffee", 1.0), ("water", 0.1)):
        scheduler.spawn(brew(drink, seconds))
    scheduler.run()
