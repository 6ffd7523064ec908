"""What the submission's own process reported. It resists mistakes, not tampering, so it is read with care."""

from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

Told = TypeVar("Told")


class Place(Struct, frozen=True):
    file: str
    line: int
    function: str
    calling: str = ""


class Error(Struct, frozen=True):
    types: list[str]  # its class, then the base classes
    message: str
    stack: list[Place]
    in_source: bool  # a syntax error in one of the student's files

    @property
    def name(self) -> str:
        return self.types[0] if self.types else "an exception"


class Outcome(Struct, frozen=True):
    value: Any = msgspec.UNSET
    error: Error | None = None
    missing: str = ""  # the name that the module does not define


class Notice(Struct, frozen=True):
    kind: Literal["never-awaited", "unpicklable", "raised"]
    subject: str
    stack: list[Place] = []
    error: Error | None = None


class Opaque(Struct, frozen=True, eq=False):
    """A returned object that is not plain data. It equals nothing."""

    description: str


def read(text: str, expected: type[Told]) -> Told | None:
    try:
        return msgspec.json.decode(text, type=expected)
    except (msgspec.DecodeError, RecursionError):
        return None


def read_stack(text: str) -> list[Place]:
    return read(text, list[Place]) or []


def unwrap(value: Any, unearned: set[str], depth: int = 0) -> Any:
    """Undo inside/runtime/outcome.py. An answer that the judge never handed out does not count as one."""
    if depth > 50:
        return Opaque("value too deeply nested to check")
    if isinstance(value, list):
        return [unwrap(item, unearned, depth + 1) for item in value]
    if isinstance(value, dict):
        if isinstance(items := value.get("dict"), dict):
            return {key: unwrap(item, unearned, depth + 1) for key, item in items.items()}
        return Opaque(name[:200] if isinstance(name := value.get("object"), str) else "object")
    if isinstance(value, str) and value in unearned:
        return Opaque("result of work that was never done")
    return value
