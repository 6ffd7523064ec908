"""Makes the fibers. They know nothing in advance: each asks the suite for its next step whenever it runs."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fiber_api import Fiber, Sleep, Suspend

NextStep = Callable[[str, object, bool], tuple[Any, ...]]


def play(new_scheduler: Callable[[], Any], next_step: NextStep) -> None:
    schedulers: dict[int, Any] = defaultdict(new_scheduler)
    fibers: dict[str, Fiber] = {}
    began = {clock: getattr(time, clock)() for clock in ("monotonic", "time")}

    def follow(name: str, scheduler: Any) -> Fiber:
        received, was_raised = None, False
        while True:
            step, received, was_raised = next_step(name, received, was_raised), None, False
            match step:
                case "yield", times:
                    for _ in range(times):
                        yield
                case "sleep", seconds:
                    yield Sleep(seconds)
                case "sleep until", moment, clock:
                    yield Sleep(max(0, began[clock] + moment - getattr(time, clock)()))
                case ("suspend",):
                    try:
                        received = yield Suspend()
                    except Exception as error:
                        received, was_raised = error, True
                case "spawn", other:
                    fibers[other] = follow(other, scheduler)
                    scheduler.spawn(fibers[other])
                case "resume", other, value:
                    scheduler.resume(fibers[other], value)
                case "throw", other, value:
                    scheduler.throw(fibers[other], value)
                case "use scheduler", number:
                    scheduler = schedulers[number]
                case ("run",):
                    scheduler.run()
                case ("run and catch",):
                    with suppress(Exception):
                        scheduler.run()
                case _:
                    return

    next(follow("main", schedulers[1]), None)  # the main program never yields
