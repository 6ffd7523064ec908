"""What a call returned or raised, as plain data. None of the submission's objects leaves its process."""

import builtins
import os
import warnings
from types import CoroutineType
from typing import Any

from grader.inside.protocol.reports import Error, Outcome, Place
from grader.inside.protocol.values import TooLarge, pack
from grader.inside.runtime.frames import own_places, places_in_text, places_in_traceback
from grader.inside.settings import Settings

MAX_MESSAGE_CHARACTERS = 500


def describe_value(value: object) -> Outcome:
    def other(item: object) -> Any:
        if isinstance(item, CoroutineType):
            warnings._warn_unawaited_coroutine(item)  # type: ignore[attr-defined]

    try:
        return Outcome("returned", pack(value, other), place=last_return())
    except TooLarge:
        return Outcome("returned", {"object": f"{type(value).__name__[:100]} too large or too deeply nested to check"})


def last_return() -> Place | None:
    returned = getattr(getattr(builtins, "__grade__", None), "returned", None)
    return next(iter(own_places([returned] if returned else [])), None)


def describe_error(error: BaseException) -> Outcome:
    types = [kind.__name__ for kind in type(error).__mro__]
    places = list(places_in_traceback(error.__traceback__))
    group, group_stack = "", own_places(places) if isinstance(error, BaseExceptionGroup) else []
    while isinstance(error, BaseExceptionGroup):
        group, error = type(error).__name__, error.exceptions[0]
        places += places_in_traceback(error.__traceback__)
    if "RemoteTraceback" in type(error.__cause__).__name__:
        places += places_in_text(str(error.__cause__))
    message = _message_of(error)
    in_source = isinstance(error, SyntaxError) and own_places([(error.filename or "", error.lineno, "")])
    if isinstance(error, SyntaxError) and in_source:
        message = str(error.msg)
    message = f"{type(error).__name__}: {message}" if group else message
    stack = own_places(places) + (in_source or [])
    driver = os.path.join(Settings.from_environment().code_folder, "driver.py")
    driver_lines = [line for path, line, _ in places if path == driver and not stack]
    inner = [kind.__name__ for kind in type(error).__mro__] if group else []
    details = Error(
        types, message[:MAX_MESSAGE_CHARACTERS], stack, bool(in_source), [0, *driver_lines][-1], inner, group_stack
    )
    return Outcome("raised", error=details)


def _message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # the student's own __str__
        return ""
