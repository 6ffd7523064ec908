"""Calls the methods of one object from several threads."""

import threading
import time
from typing import Any

from grader.inside.runtime.notices import report_errors

BLOCKED_AFTER_SECONDS = 4.5
Operation = Any  # a method's name and its arguments, or a number of seconds to sleep


def call_together(
    make: Any, arguments: list[Any], before: list[Operation], threads: list[list[Operation]], after: list[Operation]
) -> list[Any]:
    """Returns the outcomes of each list. That of an operation which never ended is missing, like those after it."""
    target = make(*arguments)

    def carry_out(operations: list[Operation], outcomes: list[Any]) -> None:
        for operation in operations:
            if isinstance(operation, int | float):
                time.sleep(operation)
                continue
            try:
                with report_errors("operation"):
                    outcomes.append([True, getattr(target, operation[0])(*operation[1:])])
            except Exception as error:
                outcomes.append([False, [kind.__name__ for kind in type(error).__mro__]])

    def run(plans: list[list[Operation]]) -> list[list[Any]]:
        outcomes: list[list[Any]] = [[] for _ in plans]
        workers = [
            threading.Thread(target=carry_out, args=pair, daemon=True) for pair in zip(plans, outcomes, strict=True)
        ]
        for worker in workers:
            worker.start()
        deadline = time.monotonic() + BLOCKED_AFTER_SECONDS
        for worker in workers:
            worker.join(max(0, deadline - time.monotonic()))
        return [list(each) for each in outcomes]

    first: list[Any] = []
    carry_out(before, first)
    during = run(threads)
    ended = all(
        len(done) == sum(not isinstance(each, int | float) for each in plan)
        for done, plan in zip(during, threads, strict=True)
    )
    last: list[Any] = []
    if ended:
        carry_out(after, last)
    return [first, during, last]
