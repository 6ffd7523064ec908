"""Calls that returned the wrong thing."""

import reprlib
from typing import Any

from grader.grading.diagnosis.cause import HERE, Cause, noun_of
from grader.grading.run import Run
from grader.grading.testimony import Opaque
from grader.result import Kind
from grader.wording import count, plural

_AWAITABLE = {"coroutine", "Task", "Future", "_GatheringFuture", "ApplyResult", "MapResult"}


def never_awaited(run: Run) -> Cause | None:
    for notice in run.notices:
        if notice.kind == "never-awaited":
            message = f"A call of {notice.subject}(){HERE} was never awaited, so it never ran."
            return Cause(Kind.NEVER_AWAITED, message, notice.stack)
    for item in run.value if isinstance(run.value, list) else [run.value]:
        if isinstance(item, Opaque) and item.description in _AWAITABLE:
            promise = _described(Opaque(item.description.replace("_Gathering", "")), run)
            return Cause(Kind.NEVER_AWAITED, f"You returned {promise}, without waiting for its result.")
    return None


def wrong_result(run: Run, actual: Any, expected: Any) -> Cause:
    cause = _difference(run, actual, expected)
    if cause.kind is Kind.WRONG_RESULT and isinstance(actual, list) and not (run.all_answered or run.failure_dealt):
        return cause._replace(message=f"{cause.message} Not all the {plural(noun_of(run))} were done by then.")
    return cause


def _difference(run: Run, actual: Any, expected: Any) -> Cause:
    if isinstance(actual, dict) and isinstance(expected, dict):
        for key in (*expected, *actual):
            if key not in actual or key not in expected:
                which = "lacks the" if key in expected else "has an unexpected"
                return Cause(Kind.WRONG_RESULT, f"Your result {which} key {reprlib.repr(key)}.")
            if actual[key] != expected[key]:
                inner = _difference(run, actual[key], expected[key])
                return inner._replace(message=f"Under {reprlib.repr(key)}: {inner.message}")
    if not isinstance(actual, list) or not isinstance(expected, list):
        wanted = "a list" if isinstance(expected, list) else _described(expected, run)
        return Cause(Kind.WRONG_RESULT, f"You returned {_described(actual, run)}, where {wanted} was expected.")
    if len(actual) != len(expected):
        message = f"You returned {count(len(actual), 'result')}, where {len(expected)} should have come back."
        return Cause(Kind.WRONG_RESULT, message)
    at = next((at for at, item in enumerate(actual) if item != expected[at]), 0)
    if sorted(map(repr, actual)) == sorted(map(repr, expected)):
        place = expected.index(actual[at]) + 1
        message = f"The results are right but out of order: place {at + 1} holds the one for input {place}."
        return Cause(Kind.WRONG_ORDER, message)
    message = f"Result {at + 1} is {_described(actual[at], run)}, not {_described(expected[at], run)}."
    return Cause(Kind.WRONG_RESULT, message)


def error_swallowed(run: Run, wanted: str) -> Cause:
    if isinstance(run.value, Opaque):
        return Cause(Kind.WRONG_RESULT, f"You returned {_described(run.value, run)}, not finished results.")
    if not run.failure_dealt:
        return Cause(Kind.WRONG_RESULT, f"Your code returned before all the {plural(noun_of(run))} were done.")
    message = (
        f"One {noun_of(run)} failed, but your code returned as if all were well; {wanted} should reach the caller."
    )
    return Cause(Kind.ERROR_SWALLOWED, message)


def _described(value: Any, run: Run) -> str:
    if isinstance(value, Opaque):
        name = value.description
        return "bytes" if name == "bytes" else f"{'an' if name[:1] in 'aeiouAEIOU' else 'a'} {name}"
    for key, task in run.tasks.items():
        if value == task.answer:
            return f"the answer to {run.names[key]}"
    return "a dict" if isinstance(value, dict) else reprlib.repr(value)
