"""Calls that returned the wrong thing."""

from typing import Any

from grader.grading.describing import show, show_difference
from grader.grading.diagnosis.cause import HERE, Cause, longest_wait, where_caller_waits, where_caught
from grader.grading.execution import Execution
from grader.grading.reports import Opaque
from grader.kinds import Kind
from grader.wording import count, plural

_AWAITABLE = {"coroutine", "Task", "Future", "_GatheringFuture", "ApplyResult", "MapResult"}


def never_awaited(execution: Execution) -> Cause | None:
    for notice in execution.notices:
        if notice.kind == "never-awaited":
            message = f"A call of {notice.subject}(){HERE} was never awaited, so it never ran."
            return Cause(Kind.NEVER_AWAITED, message, notice.stack)
    results = execution.value if execution.is_sequence and isinstance(execution.value, list) else [execution.value]
    for item in (item for result in results for item in (result if isinstance(result, list) else [result])):
        if isinstance(item, Opaque) and item.description in _AWAITABLE:
            pending = _described(Opaque(item.description.replace("_Gathering", "")), execution)
            return Cause(
                Kind.NEVER_AWAITED, f"You returned {pending}, without waiting for its result.", execution.returned_at
            )
    return None


def wrong_result(execution: Execution, actual: Any, expected: Any) -> Cause:
    prefix = ""
    if execution.is_sequence and type(actual) is type(expected) is list and len(actual) == len(expected) > 0:
        at = next((at for at, result in enumerate(actual) if result != expected[at]), 0)
        prefix, actual, expected = f"In call {at + 1}: ", actual[at], expected[at]
    cause = _difference(execution, actual, expected)
    got, wanted = show_difference(actual, expected, execution)
    cause = cause._replace(message=prefix + cause.message, actual=got, expected=wanted)
    # An order comes from where the results are collected.
    collected_at = where_caller_waits(execution) if cause.kind is Kind.WRONG_ORDER else []
    cause = cause._replace(stack=collected_at or execution.returned_at)
    if (
        cause.kind is Kind.WRONG_RESULT
        and isinstance(actual, list)
        and not (execution.all_answered or execution.failure_dealt)
    ):
        return cause._replace(message=f"{cause.message} Not all the {plural(execution.noun)} were done by then.")
    return cause


def _difference(execution: Execution, actual: Any, expected: Any) -> Cause:
    if isinstance(actual, dict) and isinstance(expected, dict):
        for key in (*expected, *actual):
            if key not in actual or key not in expected:
                which = "lacks the" if key in expected else "has an unexpected"
                return Cause(Kind.WRONG_RESULT, f"Your result {which} key {show(key, execution)}.")
            if actual[key] != expected[key]:
                inner = _difference(execution, actual[key], expected[key])
                return inner._replace(message=f"Under {show(key, execution)}: {inner.message}")
    if not isinstance(actual, list) or not isinstance(expected, list):
        wanted = "a list" if isinstance(expected, list) else _described(expected, execution)
        return Cause(Kind.WRONG_RESULT, f"You returned {_described(actual, execution)}, where {wanted} was expected.")
    if len(actual) != len(expected):
        message = f"You returned {count(len(actual), 'result')}, where {len(expected)} should have come back."
        return Cause(Kind.WRONG_RESULT, message)
    at = next((at for at, item in enumerate(actual) if item != expected[at]), 0)
    if len(actual) <= 1000 and all(actual.count(item) == expected.count(item) for item in actual):
        place = expected.index(actual[at]) + 1
        message = f"The results are right but out of order: place {at + 1} holds the one for input {place}."
        return Cause(Kind.WRONG_ORDER, message)
    message = f"Result {at + 1} is {_described(actual[at], execution)}, not {_described(expected[at], execution)}."
    return Cause(Kind.WRONG_RESULT, message)


def error_swallowed(execution: Execution, wanted: str) -> Cause:
    if isinstance(execution.value, Opaque):
        return Cause(Kind.WRONG_RESULT, f"You returned {_described(execution.value, execution)}, not finished results.")
    if not execution.failure_dealt and not execution.failure_staged:
        returned = _described(execution.value, execution)
        return Cause(
            Kind.ERROR_SWALLOWED,
            f"You returned {returned}, where {wanted} should reach the caller.",
            execution.returned_at,
        )
    if not execution.failure_dealt:
        return Cause(Kind.WRONG_RESULT, f"Your code returned before all the {plural(execution.noun)} were done.")
    failed = next(call for call in execution.calls if call.fate in ("fails", "crashes"))
    noun = failed.operation if failed.service is None else f"call of {failed.operation}()"
    message = f"One {noun} failed, but your code returned as if all were well; {wanted} should reach the caller."
    for notice in execution.notices:
        if notice.subject in ("thread", "process") and notice.error and notice.error.stack:
            message = f"{message} {notice.error.name} only ended a {notice.subject} of yours{HERE}."
            return Cause(Kind.ERROR_SWALLOWED, message, notice.error.stack, call=failed)
    waiting = longest_wait(execution, [(failed.end - 0.001, failed.end)])[0]
    return Cause(Kind.ERROR_SWALLOWED, message, where_caught(execution) or waiting or failed.stack, call=failed)


def _described(value: Any, execution: Execution) -> str:
    if isinstance(value, Opaque):
        name = value.description
        return "bytes" if name == "bytes" else f"{'an' if name[:1] in 'aeiouAEIOU' else 'a'} {name}"
    for key, staged in execution.staged.items():
        if value == staged.answer:
            return f"the answer to {execution.names[key]}"
    return "a dict" if isinstance(value, dict) else show(value, execution)
