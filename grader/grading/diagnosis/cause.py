"""What a rule gives back, and what the rules share."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from grader.grading.execution import Execution
from grader.grading.log import LoggedCall
from grader.inside.protocol.reports import Place

HERE = "\0"  # in a message, stands for " at file.py:9", or for nothing where no line is to blame
_CONTROL_FLOW = ("StopIteration", "StopAsyncIteration", "BlockingIOError", "Empty", "QueueEmpty", "KeyError")


class Cause(NamedTuple):
    kind: str
    message: str
    stack: list[Place] | None = None
    other_threads: list[Place] | None = None
    hint: str = ""  # in place of the kind's own
    call: LoggedCall | None = None  # the entry of the log that shows it
    actual: str = ""
    expected: str = ""


class CheckFailed(AssertionError):
    """For the grader's own helpers, which know the cause."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause.message)
        self.cause = cause


def longest_wait(execution: Execution, during: Iterable[tuple[float, float]]) -> tuple[list[Place], float]:
    """The student's line at which the caller spent most of those periods, and how long it spent there."""
    waits, spent = execution.waits, dict[tuple[Place, ...], float]()
    ends = [*(start for start, _ in waits[1:]), execution.duration]
    for since, until in list(during)[:200]:
        for (start, stack), end in zip(waits, ends, strict=False):
            if stack and (length := min(end, until) - max(start, since)) > 0:
                spent[tuple(stack)] = spent.get(tuple(stack), 0) + length
    longest = max(spent, key=spent.__getitem__, default=())
    return list(longest), spent.get(longest, 0)


def where_caller_waits(execution: Execution) -> list[Place]:
    """Above all, where it waited while work was still to be started."""
    last_start = execution.calls[-1].start if execution.calls else 0
    return longest_wait(execution, [(0, last_start)])[0] or longest_wait(execution, [(0, execution.duration)])[0]


def what_limits(execution: Execution, at_once: int) -> list[Place]:
    """The lock or semaphore at which work queued, or the largest pool that was full. Else where the caller waits."""
    last_start = execution.calls[-1].start if execution.calls else 0
    queues = Counter(tuple(event.stack) for moment, event in execution.events("queued") if moment < last_start)
    sizes = {str(size): size for size in (at_once, at_once - 1)}  # one call may run beside the pool's
    full = [event for _, event in execution.events("pool") if event.detail in sizes]
    pools = [event.stack for event in sorted(full, key=lambda event: -sizes[event.detail])]
    return (
        list(max(queues, key=queues.__getitem__, default=())) or next(iter(pools), []) or where_caller_waits(execution)
    )


def where_caught(execution: Execution, until: float = math.inf) -> list[Place]:
    """The last `except` that ran since the first failure. One that is about reading or waiting is passed over."""
    failed = min((call.end for call in execution.calls if call.fate != "answers"), default=0)
    caught = (event for moment, event in reversed(execution.events("caught")) if failed <= moment <= until)
    return next((event.stack for event in caught if event.detail not in _CONTROL_FLOW), [])


def where_threads_wait(execution: Execution) -> tuple[list[Place], list[Place]]:
    """At the end: the caller's stack, or else another thread's, and the line of each other thread."""
    stacks = [thread.stack for thread in execution.threads if thread.stack and not thread.ended]
    first = stacks[0] if stacks else execution.waits[-1][1] if execution.waits else []
    lines = {stack[-1][:2]: stack[-1] for stack in stacks if stack[-1][:2] != first[-1][:2]}
    return first, sorted(lines.values())
