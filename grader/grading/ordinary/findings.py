"""Why an ordinary test failed, from the exception that ended it."""

import re
import traceback
from contextlib import suppress
from typing import Any

import pytest

from grader.course.manifest import Manifest
from grader.grading.describing import show_difference
from grader.grading.diagnosis.cause import HERE, Cause
from grader.grading.diagnosis.crashes import raised_by_submission
from grader.grading.ordinary.trail import Trail
from grader.grading.reports import Opaque
from grader.inside.protocol.objects.containers import kind_of
from grader.inside.protocol.objects.stand_ins import is_stand_in
from grader.kinds import Kind

# What unittest's assertions call the two values that they compare.
_PAIRS = [("first", "second"), ("expr1", "expr2"), *((f"{n}1", f"{n}2") for n in ("list", "tuple", "seq", "set", "d"))]
_EQUALITIES = re.compile(r"assert(?!Not|IsNot)\w*(Equal|Is)")
_NOT_RAISED = re.compile(r"DID NOT RAISE (?:any of )?(.*)|(\w+) not raised.*")
_SIGNATURE_HINT = "The test calls your code as the stub defines it. Keep the stub's names and parameters."
_COMPARE_HINT = "Make the same calls yourself, and find the first step that does not give what you expect."
_RAISE_HINT = "Check the lesson for the cases in which your code must raise, and for the class of the exception."


def cause_of(error: BaseException, trail: Trail, compared: tuple[Any, Any] | None, manifest: Manifest) -> Cause:
    """Call it while the submission still runs, so that its objects can be shown."""
    if trail.dishonest:
        message = "Your {} says that it {} anything, so a test cannot check it.".format(*trail.dishonest)
        return Cause(Kind.WRONG_RESULT, message, trail.returned_at)
    if origin := trail.origin_of(error):
        if origin.stack or origin.name not in ("AttributeError", "TypeError"):
            return raised_by_submission(origin, manifest)
        if origin.message.endswith("to be sent."):
            return Cause(Kind.LIMIT, "What your code gave is too large, or too deeply nested, to be checked.")
        if origin.name == "AttributeError":
            return Cause(Kind.MISSING, f"The test needs something that is missing: {origin.message}.")
        return Cause(Kind.RAISED, f"The test's call does not fit your code: {origin.message}.", hint=_SIGNATURE_HINT)
    if isinstance(error, ImportError | NameError) and (name := re.search(r"name '(\w+)'", str(error))):
        return Cause(Kind.MISSING, f"Your code does not define {name[1]}.")
    text = _first_lines(error)
    if wanted := _NOT_RAISED.fullmatch(text):
        names = re.sub(r"<class '(?:[\w.]+\.)?(\w+)'>", r"\1", wanted[1] or wanted[2])
        message = f"Your code returned{HERE}, where it should have raised {names}."
        return Cause(Kind.ERROR_SWALLOWED, message, trail.returned_at, hint=_RAISE_HINT)
    if isinstance(error, pytest.skip.Exception):
        return Cause(Kind.WRONG_RESULT, f"The test was skipped, so it has not passed: {text}")
    if not isinstance(error, AssertionError | pytest.fail.Exception):
        message = f"The test could not go on with what your code gave it: {type(error).__name__}: {text}"
        return Cause(Kind.WRONG_RESULT, message, trail.returned_at)
    # An assertion about an exception, such as on its message, is about the line that raised it.
    raised = trail.origin_of(error.__context__) if error.__context__ else trail.last_error
    stack = raised.stack if raised else trail.returned_at
    own_message, compared = _own_message(error, text), _compared_by_unittest(error) or compared
    if not compared:
        return Cause(Kind.WRONG_RESULT, own_message or f"This did not hold: {text.removeprefix('assert ')}", stack)
    actual, expected = compared[::-1] if compared[1] is trail.last_result is not compared[0] else compared
    got, wanted_text = show_difference(_shown(actual), _shown(expected), None)
    message = f"The result{HERE} is not what the test expects."
    if (
        actual is not trail.last_result
        and kind_of(type(actual))
        and any(actual is each for each in trail.last_arguments)
    ):
        message, stack = "After the call, its argument is not what the test expects.", []
    elif trail.last_result is None and trail.has_printed and type(actual) is str:
        message, stack = "What your code printed is not what the test expects.", []
    message = own_message or message
    return Cause(
        Kind.WRONG_RESULT,
        message,
        stack,
        hint=manifest.hints.get(Kind.WRONG_RESULT, _COMPARE_HINT),
        actual=got,
        expected=wanted_text,
    )


def _first_lines(error: BaseException) -> str:
    with suppress(Exception):
        lines = [line.strip() for line in str(error)[:2000].splitlines() if not line.lstrip().startswith("+")]
        return re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(filter(None, lines[:3])))
    return ""


def _own_message(error: BaseException, text: str) -> str:
    """What the author wrote after `assert`, or gave to unittest as `msg`."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if "__unittest" in frame.f_globals and frame.f_code.co_name.startswith(("assert", "fail")):
            return str(frame.f_locals.get("msg") or "")
    return "" if text.startswith("assert ") else text.partition(" assert ")[0]


def _compared_by_unittest(error: BaseException) -> tuple[Any, Any] | None:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if "__unittest" in frame.f_globals and frame.f_code.co_name.startswith("assert"):
            values, name = frame.f_locals, frame.f_code.co_name
            pairs = ((values[one], values[other]) for one, other in _PAIRS if one in values and other in values)
            if name == "assertIsNone":
                return values["obj"], None
            return next(pairs, None) if _EQUALITIES.fullmatch(name) else None
    return None


def _shown(value: Any) -> Any:
    if is_stand_in(value):
        with suppress(Exception):
            return Opaque(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value)[:200]), is_repr=True)
    return value
