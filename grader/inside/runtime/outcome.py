"""What a call returned or raised, as plain data. None of the submission's objects leaves its process."""

import math
import warnings
from types import CoroutineType

from grader.inside.runtime.frames import own_places, places_in_text, places_in_traceback

DEEPEST_VALUE = 20
LARGEST_VALUE = 200_000  # items and characters together
LONGEST_MESSAGE = 500


class _TooLarge(Exception):
    pass


def describe_value(value: object) -> dict[str, object]:
    """JSON types stand for themselves. Dictionaries and all else are wrapped, so they cannot be confused."""
    room = LARGEST_VALUE

    def plain(item: object, depth: int) -> object:
        nonlocal room
        room -= 1 + (str.__len__(item) if isinstance(item, str) else 0)
        if room < 0 or depth > DEEPEST_VALUE:
            raise _TooLarge
        if isinstance(item, str):
            return _text(item)
        if item is None or isinstance(item, bool):
            return item
        if isinstance(item, int | float) and abs(item) < 2**63 and math.isfinite(item):
            return item
        if isinstance(item, list):
            return [plain(inner, depth + 1) for inner in list.__iter__(item)]
        if isinstance(item, dict) and all(isinstance(key, str) for key in item):
            return {"dict": {_text(key): plain(inner, depth + 1) for key, inner in item.items()}}
        if isinstance(item, CoroutineType):
            warnings._warn_unawaited_coroutine(item)  # type: ignore[attr-defined]
        return {"object": _text(type(item).__name__)[:100]}

    try:
        return {"value": plain(value, 0)}
    except _TooLarge:
        return {"value": {"object": f"{type(value).__name__[:100]} too large or too deeply nested to check"}}


def describe_error(error: BaseException) -> dict[str, object]:
    types = [kind.__name__ for kind in type(error).__mro__]
    places = list(places_in_traceback(error.__traceback__))
    group = ""
    while isinstance(error, BaseExceptionGroup):
        group, error = type(error).__name__, error.exceptions[0]
        places += places_in_traceback(error.__traceback__)
    if "RemoteTraceback" in type(error.__cause__).__name__:
        places += places_in_text(str(error.__cause__))
    message = _message_of(error)
    in_source = isinstance(error, SyntaxError) and own_places([(error.filename or "", error.lineno, "")])
    if isinstance(error, SyntaxError) and in_source:
        message = str(error.msg)
    return {
        "error": {
            "types": [_text(name) for name in types],
            "message": _text(f"{type(error).__name__}: {message}" if group else message)[:LONGEST_MESSAGE],
            "stack": own_places(places) + (in_source or []),
            "in_source": bool(in_source),
        }
    }


def _message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # the student's own __str__
        return ""


def _text(text: str) -> str:
    """Without lone surrogates, which JSON cannot carry."""
    return str.encode(text, errors="replace").decode()
