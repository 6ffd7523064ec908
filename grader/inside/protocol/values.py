"""Python values as JSON, for arguments and results. No pickle is used, so reading one runs no code.

JSON's own types stand for themselves. Any other value is an object with one key, which names its type.
"""

import importlib
import math
import sys
from collections import deque
from collections.abc import Callable, Container
from functools import partial
from typing import Any

MAX_DEPTH = 60
MAX_SIZE = 2_000_000  # items and characters together
MAX_RANGE = 10_000_000
FUNCTION = "function"  # in place of a service's name, for a function of the suite
# Beside its public methods, these are operations of a service.
DUNDER_OPERATIONS = {
    f"__{name}__"
    for name in "call iter next aiter anext enter exit aenter aexit len contains getitem setitem delitem".split()  # noqa: SIM905
}

# Gives the packed form of a value that is not of a built-in type, or None to have a subclass copied as its base.
PackOther = Callable[[Any], Any]
UnpackOther = Callable[[str, Any], Any]

_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "deque": deque}
_BASE_COPIES: dict[type, Callable[[Any], Any]] = {
    str: str.__str__,
    int: int.__int__,
    float: float.__float__,
    dict: lambda mapping: dict(dict.items(mapping)),
    bytes: lambda data: bytes(memoryview(data)),
    **{base: partial(lambda base, items: base(base.__iter__(items)), base) for base in (list, *_COLLECTIONS.values())},
}
# By module and name: the arguments that make an equal value.
_CONSTRUCTED: dict[tuple[str, str], Callable[[Any], list[Any]]] = {
    ("builtins", "complex"): lambda number: [number.real, number.imag],
    ("builtins", "range"): lambda span: [span.start, span.stop, span.step],
    ("builtins", "slice"): lambda span: [span.start, span.stop, span.step],
    ("decimal", "Decimal"): lambda number: [str(number)],
    ("fractions", "Fraction"): lambda number: [number.numerator, number.denominator],
    ("datetime", "timedelta"): lambda span: [span.days, span.seconds, span.microseconds],
    ("datetime", "timezone"): lambda zone: [zone.utcoffset(None)],
    ("datetime", "datetime"): lambda at: [*at.timetuple()[:6], at.microsecond, _zone_of(at)],
    ("datetime", "date"): lambda day: [day.year, day.month, day.day],
    ("datetime", "time"): lambda at: [at.hour, at.minute, at.second, at.microsecond, _zone_of(at)],
}


class TooLarge(ValueError):
    pass


def pack(value: object, other: PackOther, not_copied: Container[type] = ()) -> Any:
    room = MAX_SIZE

    def packed(item: Any, depth: int) -> Any:
        nonlocal room
        kind = type(item)
        room -= 1 + (len(item) if kind in (str, bytes, bytearray) else 0)
        if room < 0 or depth > MAX_DEPTH:
            raise TooLarge("too large or too deeply nested")
        if item is None or kind is bool or kind is str:
            return item
        if kind is int:
            return item if abs(item) < 2**63 else {"int": hex(item)}
        if kind is float:
            return item if math.isfinite(item) else {"float": repr(item)}
        if kind in not_copied:
            return other(item)
        if kind is list:
            return [packed(inner, depth + 1) for inner in item]
        if kind is dict:
            return {"dict": [[packed(key, depth + 1), packed(inner, depth + 1)] for key, inner in item.items()]}
        if kind is bytes or kind is bytearray:
            return {kind.__name__: item.decode("latin-1")}
        if _COLLECTIONS.get(kind.__name__) is kind:
            return {kind.__name__: [packed(inner, depth + 1) for inner in item]}
        is_vast = kind is range and item[MAX_RANGE:]
        if not is_vast and (arguments := _CONSTRUCTED.get((kind.__module__, kind.__name__))):
            return {"new": [kind.__module__, kind.__name__, [packed(part, depth + 1) for part in arguments(item)]]}
        if (numpy := sys.modules.get("numpy")) and issubclass(kind, getattr(numpy, "generic", ())):
            return packed(numpy.generic.item(item), depth + 1)
        if (special := other(item)) is not None:
            return special
        if (copy := as_base_type(item)) is not item:
            return packed(copy, depth)
        return {"object": kind.__name__[:100]}

    return packed(value, 0)


def as_base_type(value: Any) -> Any:
    """A copy of an instance of a subclass, made without calling what the subclass overrides. Else the value."""
    return next((copy(value) for base, copy in _BASE_COPIES.items() if issubclass(type(value), base)), value)


def unpack(data: Any, other: UnpackOther, depth: int = 0) -> Any:
    """Raises ValueError if the data was not made by `pack`."""
    if depth > MAX_DEPTH + 1:
        raise TooLarge("too deeply nested")
    if isinstance(data, list):
        return [unpack(item, other, depth + 1) for item in data]
    if not isinstance(data, dict):
        return data
    try:
        ((tag, content),) = data.items()
        if tag == "dict":
            keys = _hashable([unpack(key, other, depth + 1) for key, _ in content])
            return dict(zip(keys, [unpack(item, other, depth + 1) for _, item in content], strict=True))
        if tag in _COLLECTIONS:
            items = unpack(list.copy(content), other, depth)
            return _COLLECTIONS[tag](_hashable(items) if tag.endswith("set") else items)
        if tag in ("bytes", "bytearray"):
            return (bytes if tag == "bytes" else bytearray)(content, "latin-1")
        if tag == "int":
            return int(content, 16)
        if tag == "float":
            return float(str(content))
        if tag == "new":
            return _construct(content[0], content[1], unpack(content[2], other, depth + 1))
        return other(tag, content)
    except (TypeError, LookupError, ArithmeticError) as error:
        raise ValueError(f"not a packed value: {error}") from None


def _construct(module: str, name: str, arguments: list[Any]) -> Any:
    if (module, name) not in _CONSTRUCTED or (name == "Fraction" and any(type(n) is not int for n in arguments)):
        raise ValueError("not a type that is copied")
    value = getattr(importlib.import_module(module), name)(*arguments)
    if name == "Decimal" and (value.is_snan() or abs(value.adjusted()) > 10_000):
        raise ValueError("comparing this number would raise, or take too long")
    if name == "range" and value[MAX_RANGE:]:
        raise TooLarge("a list of this range would not fit in memory")
    return value


def _hashable(keys: list[Any]) -> list[Any]:
    """Keys that are chosen to collide would take quadratic time."""
    if len(set(map(hash, keys))) < len(keys) - 1000:
        raise TooLarge("too many keys with equal hashes")
    return keys


def _zone_of(moment: Any) -> Any:
    offset = moment.utcoffset()
    return None if offset is None else sys.modules["datetime"].timezone(offset)
