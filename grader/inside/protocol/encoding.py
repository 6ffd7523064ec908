"""A message is a NamedTuple. It travels as one line of JSON: the name of its type, and then its fields.

The sandbox has only the standard library, so the fields are checked here, against their annotations.
"""

import binascii
import json
import types
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Generic, Literal, TypeVar, Union, get_args, get_origin

Message = tuple[Any, ...]
Expected = TypeVar("Expected")
_Converter = Callable[[Any], Any]

_to_json = json.JSONEncoder(
    separators=(",", ":"), check_circular=False, default=lambda data: binascii.b2a_base64(data, newline=False).decode()
).encode


def to_text(message: Message) -> str:
    return _to_json([type(message).__name__, *message])


def to_lines(messages: Iterable[Message]) -> bytes:
    return "".join([to_text(message) + "\n" for message in messages]).encode()


class Decoder(Generic[Expected]):
    """Reads the messages of one type, or of a union of types."""

    def __init__(self, expected: Any) -> None:
        self._converters = {kind.__name__: _converter(kind) for kind in get_args(expected) or [expected]}

    def __call__(self, line: str | bytes | bytearray) -> Expected:
        """Raises ValueError for anything else."""
        try:
            name, *fields = json.loads(line)
            message: Expected = self._converters[name](fields)
        except (TypeError, KeyError, RecursionError) as error:
            raise ValueError(f"not a valid message: {error}") from None
        return message


@cache
def _converter(hint: Any) -> _Converter:
    """A function that turns parsed JSON into that type, or raises TypeError."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint is Any:
        return lambda value: value
    if hint is bytes:
        return binascii.a2b_base64
    if hint in (int, float, str, bool):
        return _scalar(hint)
    if origin is Literal:
        return {choice: choice for choice in parts}.__getitem__
    if origin in (Union, types.UnionType):  # only `X | None` is used
        inner = _converter(parts[0])
        return lambda value: None if value is None else inner(value)
    if origin is list:
        item = _converter(parts[0])
        return lambda value: [*map(item, list.__iter__(value))]
    if origin is dict:
        entry = _converter(parts[1])
        return lambda value: {key: entry(inner) for key, inner in dict.items(value)}
    return _record(hint)


def _scalar(kind: Any) -> _Converter:
    def convert(value: Any) -> Any:
        if type(value) is kind and (kind is not int or -(2**62) < value < 2**62):
            return value
        if kind is float and type(value) is int:
            return value
        raise TypeError(f"expected {kind.__name__}")

    return convert


def _record(kind: Any) -> _Converter:
    fields = [_converter(kind.__annotations__[name]) for name in kind._fields]

    def convert(value: Any) -> Any:
        if list.__len__(value) != len(fields):
            raise TypeError(f"{kind.__name__} has {len(fields)} fields")
        return tuple.__new__(kind, [field(item) for field, item in zip(fields, value, strict=True)])

    return convert
