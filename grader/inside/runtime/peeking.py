"""Looking at the student's objects without running any of the student's code."""

from collections import deque
from contextlib import suppress
from itertools import islice
from types import MemberDescriptorType
from typing import Any

MISSING: Any = object()
SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_BRACKETS: dict[Any, str] = {list: "[]", deque: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}
_numbers: dict[str, dict[int, object]] = {}


def attribute_of(owner: object, name: str) -> Any:
    """A property is returned, not called."""
    inherited = next((vars(kind)[name] for kind in type(owner).__mro__ if name in vars(kind)), MISSING)
    with suppress(AttributeError):
        if type(inherited) is MemberDescriptorType:
            return inherited.__get__(owner)
        if issubclass(type(owner), type):
            return next((vars(kind)[name] for kind in owner.__mro__ if name in vars(kind)), inherited)  # type: ignore[attr-defined]
        return object.__getattribute__(owner, "__dict__").get(name, inherited)
    return MISSING if type(inherited) is MemberDescriptorType else inherited


def brief(value: Any, room: int = 40) -> str:
    """A short text that is the same in every run. Other objects are told apart by a number."""
    kind = type(value)
    if value is MISSING:
        return "nothing"
    if kind in SCALARS:
        text = (
            "a huge number"
            if kind is int and abs(value) > 10**30
            else repr(value[:room] if kind in (str, bytes) else value)
        )
    elif base := next((base for base in _BRACKETS if issubclass(kind, base)), None):
        items = [brief(item, room // 3) for item in islice(base.__iter__(value), 4 if room > 4 else 0)]
        if base is dict:
            items = [f"{key}: {brief(item, room // 3)}" for key, item in zip(items, dict.values(value), strict=False)]
        text = _BRACKETS[base][0] + ", ".join(items + ["..."] * (base.__len__(value) > len(items))) + _BRACKETS[base][1]
    else:
        name = "Lock" if kind.__name__ == "lock" else kind.__name__
        known = _numbers.setdefault(name, {})
        known[id(value)] = value
        return f"{name} #{list(known).index(id(value)) + 1}"
    return text if len(text) <= max(room, 8) else f"{text[: max(room, 8) - 3]}..."
