"""Calls the methods of one object from several threads."""

import threading
import time
from typing import Any

from grader.inside.protocol.reports import Event
from grader.inside.runtime import link
from grader.inside.runtime.frames import own_places, places_in_traceback
from grader.inside.runtime.loader import hooks
from grader.inside.runtime.notices import report_errors
from grader.inside.runtime.outcome import last_return

BLOCKED_AFTER_SECONDS = 4.5
OPERATIONS_NOTED = 20  # of each thread, with the line at which it ended
Operation = Any  # a method's name and its arguments, or a number of seconds to sleep


def call_together(
    make: Any, arguments: list[Any], before: list[Operation], threads: list[list[Operation]], after: list[Operation]
) -> list[Any]:
    """Returns the outcomes of each list. That of an operation which never ended is missing, like those after it."""
    target = make(*arguments)

    def carry_out(operations: list[Operation], outcomes: list[Any], part: int) -> None:
        for operation in operations:
            if isinstance(operation, int | float):
                time.sleep(operation)
                continue
            hooks.returned = None
            try:
                with report_errors("operation"):
                    outcomes.append([True, getattr(target, operation[0])(*operation[1:])])
                stack = [place] if (place := last_return()) else []
            except Exception as error:
                outcomes.append([False, [kind.__name__ for kind in type(error).__mro__]])
                stack = own_places(places_in_traceback(error.__traceback__))
            if len(outcomes) <= OPERATIONS_NOTED:
                link.clock.queue_report(Event("operation", stack, f"{part} {len(outcomes) - 1}"))

    def run(plans: list[list[Operation]]) -> list[list[Any]]:
        outcomes: list[list[Any]] = [[] for _ in plans]
        workers = [
            threading.Thread(target=carry_out, args=(plan, outcomes[at], at + 1), daemon=True)
            for at, plan in enumerate(plans)
        ]
        for worker in workers:
            worker.start()
        deadline = time.monotonic() + BLOCKED_AFTER_SECONDS
        for worker in workers:
            worker.join(max(0, deadline - time.monotonic()))
        return [list(each) for each in outcomes]

    first: list[Any] = []
    carry_out(before, first, 0)
    during = run(threads)
    ended = all(
        len(done) == sum(not isinstance(each, int | float) for each in plan)
        for done, plan in zip(during, threads, strict=True)
    )
    last: list[Any] = []
    if ended:
        carry_out(after, last, len(threads) + 1)
    return [first, during, last]
