"""The fibers that a scheduler is given. Each shows when it runs by doing a step."""

from collections.abc import Callable
from typing import Any

from fiber_api import Fiber, Sleep, Suspend, do_step

NewScheduler = Callable[[], Any]
SETTLING_SECONDS = 0.05  # by then the other fiber is suspended, whichever began first


def follow(new_scheduler: NewScheduler, scripts: list[list[str | float | None]]) -> bool:
    """A fiber for each script, in which a string is a step, a number a sleep, and None a bare yield.

    Returns whether any began before `run`.
    """
    begun = False

    def fiber(script: list[str | float | None]) -> Fiber:
        nonlocal begun
        begun = True
        for line in script:
            if isinstance(line, str):
                do_step(line)
            else:
                yield None if line is None else Sleep(line)

    scheduler = new_scheduler()
    for script in scripts:
        scheduler.spawn(fiber(script))
    too_soon = begun
    scheduler.run()
    return too_soon


def converse(new_scheduler: NewScheduler, steps: list[str], values: list[object]) -> list[object]:
    """Two fibers take turns at resuming each other, with each step's result and then with each of the values.

    Returns what they got. Both lists are of even length. The second fiber ends up suspended for good.
    """
    received: list[object] = []

    def asker() -> Fiber:
        scheduler.spawn(answering)
        yield Sleep(SETTLING_SECONDS)
        for step in steps[0::2]:
            scheduler.resume(answering, do_step(step))
            received.append((yield Suspend()))
        for value in values[0::2]:
            scheduler.resume(answering, value)
            received.append((yield Suspend()))

    def answerer() -> Fiber:
        for step in steps[1::2]:
            received.append((yield Suspend()))
            scheduler.resume(asking, do_step(step))
        for value in values[1::2]:
            received.append((yield Suspend()))
            scheduler.resume(asking, value)
        received.append((yield Suspend()))

    scheduler, asking, answering = new_scheduler(), asker(), answerer()
    scheduler.spawn(asking)
    scheduler.run()
    return received


def interrupt(new_scheduler: NewScheduler, step: str, recovery: str) -> list[str]:
    """One fiber throws an error into another, which catches it and carries on. Returns what that one saw."""
    seen: list[str] = []

    def waiter() -> Fiber:
        try:
            yield Suspend()
        except LookupError as error:
            seen.append(str(error))
            yield Sleep(SETTLING_SECONDS)
            seen.append(do_step(recovery))

    def thrower() -> Fiber:
        yield Sleep(SETTLING_SECONDS)
        scheduler.throw(waiting, LookupError(do_step(step)))
        if seen:
            seen.insert(0, "too soon")

    scheduler, waiting = new_scheduler(), waiter()
    scheduler.spawn(waiting)
    scheduler.spawn(thrower())
    scheduler.run()
    return seen
