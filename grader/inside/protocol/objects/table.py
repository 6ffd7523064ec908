"""The objects that have crossed, each under a number, and their packed form.

Immutable built-in values are copied. A container is copied and kept in step. A standard exception is made anew.
Anything else stays where it is, and the other end gets a stand-in.
"""

import sys
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from types import CoroutineType, ModuleType
from typing import Any

from grader.inside.protocol.objects import stand_ins
from grader.inside.protocol.objects.containers import (
    EXACT_KINDS,
    KINDS,
    Contents,
    contents_of,
    is_unchanged,
    kind_of,
    refill,
)
from grader.inside.protocol.values import as_base_type, pack, unpack

PLAIN_TYPES: set[type] = {object, bool, type(None), *stand_ins.IMMUTABLE_BASES, *EXACT_KINDS}
_HELD_BY_US = 2  # the table's reference, and the argument of `getrefcount`


class CannotCross(TypeError):
    pass


class Table(ABC):
    def __init__(self, numbers: Iterator[int]) -> None:
        """One end gives out the even numbers, and the other the odd ones."""
        self.new_numbers = numbers
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}  # by id
        self.foreign: set[int] = set()  # the numbers of stand-ins
        self.shared: dict[int, Contents] = {}  # of containers, as the other end has them
        self.hashes: dict[int, int | None] = {}
        self.written = self.received = 0  # messages
        self.unconfirmed: deque[tuple[int, list[int]]] = deque()  # unused containers, with the message that said so
        self.is_reading = False
        self._added: list[int] = []

    # What the two ends do differently.

    @abstractmethod
    def name_of(self, value: Any) -> tuple[str, str] | None:
        """Its module and name, if the other end is to use its own."""

    @abstractmethod
    def find_named(self, module: str, name: str) -> Any: ...

    @abstractmethod
    def pack_own(self, value: Any) -> Any:
        """A form for this value that only this end uses, or None. It may raise CannotCross."""

    @abstractmethod
    def unpack_own(self, tag: str, content: Any) -> Any: ...

    # Writing.

    def write(self, value: object) -> list[Any]:
        """The value, the containers that are new or have changed, and those that nobody here can change any more."""
        self._added = []
        try:
            packed, changed = self.pack(value), {}
            pending = [*self.shared]
            while pending:
                seen = len(self._added)
                for number in pending:
                    now = contents_of(self.objects[number])
                    if number not in self.foreign and not is_unchanged(now, self.shared[number]):
                        changed[number] = now, self.pack(now)
                pending = [number for number in self._added[seen:] if number in self.shared]
        except BaseException:
            for number in self._added:
                self.numbers.pop(id(self.objects.pop(number)), None)
                self.shared.pop(number, None)
            raise
        self.shared |= {number: now for number, (now, _) in changed.items()}
        unused = [number for number in self.shared if sys.getrefcount(self.objects[number]) <= _HELD_BY_US]
        self._stop_sharing(unused)
        self.written += 1
        self.unconfirmed.append((self.written, unused))
        return [packed, [[number, contents] for number, (_, contents) in changed.items()], unused, self.received]

    def is_foreign(self, value: object) -> bool:
        return self.numbers.get(id(value)) in self.foreign

    def is_own(self, value: object) -> bool:
        """Whether the other end has a stand-in for it."""
        return id(value) in self.numbers and not self.is_foreign(value) and type(value) not in EXACT_KINDS

    def pack(self, value: object) -> Any:
        return pack(value, self._pack_reference, EXACT_KINDS)

    def add(self, value: object, number: int | None = None) -> int:
        if number is None:
            self._added.append(number := next(self.new_numbers))
        elif type(number) is not int or number in self.objects:
            raise ValueError("that number is taken")
        self.objects[number], self.numbers[id(value)] = value, number
        return number

    def _pack_reference(self, value: Any) -> Any:
        kind = type(value)
        if name := self.name_of(value):
            return {"named": list(name)}
        if id(value) in self.numbers:
            return {"ref": self.numbers[id(value)]}
        if kind in EXACT_KINDS:
            option = value.maxlen if kind is deque else value.default_factory if kind is defaultdict else None
            self.shared[number := self.add(value)] = ()
            return {"container": [number, kind.__name__, self.pack(option)]}
        if (pathlib := sys.modules.get("pathlib")) and issubclass(kind, pathlib.PurePath):
            return {"path": value.as_posix()}
        if (own := self.pack_own(value)) is not None:
            return own
        if issubclass(kind, type):
            return self._pack_class(value)
        if issubclass(kind, ModuleType):
            return {"module": [self.add(value), value.__name__, str(value.__doc__), hasattr(value, "__path__")]}
        if kind is CoroutineType:
            return {"coroutine": [self.add(value), value.__name__]}
        if issubclass(kind, BaseException):
            return self._pack_error(value)
        base = stand_ins.immutable_base_of(kind)
        copy = complex.__complex__(value) if base is complex else as_base_type(value) if base else None
        packed_class, packed_copy, number = self._pack_class(kind), self.pack(copy), self.add(value)
        if kind_of(kind):
            self.shared[number] = ()
        return {"instance": [number, packed_class, packed_copy, self._hash(value, number)]}

    def _pack_class(self, cls: type) -> Any:
        if id(cls) in self.numbers:
            return {"ref": self.numbers[id(cls)]}
        bases = [
            self.pack(base) if base in PLAIN_TYPES or issubclass(base, BaseException) else self._pack_class(base)
            for base in cls.__bases__
            if base is not object
        ]
        return {"class": [self.add(cls), cls.__name__, str(cls.__module__), bases, stand_ins.special_methods_of(cls)]}

    def _pack_error(self, error: BaseException) -> Any:
        args: Any = error.args
        if isinstance(error, BaseExceptionGroup):
            args = error.message, error.exceptions
        elif self.name_of(type(error)):
            args = error.__reduce__()[1]  # with an OSError's file name
        parts = [self.pack(type(error)), self.pack(args)]
        return {"error": [self.add(error), *parts, self.pack(error.__cause__), self.report_of(error)]}

    def report_of(self, error: BaseException) -> str:
        """Where it was raised, for the other end's `note_error`."""
        return ""

    def _hash(self, value: object, number: int) -> int | None:
        """It crosses with the object, so that a dictionary can be filled without asking."""
        if type(value).__eq__ is object.__eq__ and type(value).__hash__ is not None:
            return number
        with suppress(Exception):
            return hash(value)
        return None

    def _stop_sharing(self, numbers: list[int]) -> None:
        for number in numbers:
            if type(self.objects.get(number)) in EXACT_KINDS and self.shared.pop(number, None) is not None:
                self.numbers.pop(id(self.objects[number]), None)

    # Reading.

    def read(self, data: Any) -> Any:
        """Raises ValueError if the data was not made by `write`."""
        self.is_reading = True
        try:
            packed, changed, unused, confirmed = data
            value = self.unpack(packed)
            for number, contents in changed:
                container, contents = self.objects.get(number), self.unpack(contents)
                if number in self.shared or number in self.foreign:
                    if type(container) not in EXACT_KINDS and number not in self.foreign:
                        raise ValueError("only its owner changes such a container")
                    self.before_refill(container)
                    refill(container, contents)
                    self.shared |= {number: contents_of(container)} if number in self.shared else {}
            self._stop_sharing(unused)
            self.received += 1
            # Until the other end has heard that a container is unused, a message may still name it.
            while self.unconfirmed and self.unconfirmed[0][0] <= confirmed:
                unused += self.unconfirmed.popleft()[1]
            for number in unused:
                if type(self.objects.get(number)) in EXACT_KINDS:
                    del self.objects[number]
        except (TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
            raise ValueError(f"not a packed value: {error}") from None
        finally:
            self.is_reading = False
        return value

    def unpack(self, data: Any) -> Any:
        return unpack(data, self._unpack_reference)

    def look_up(self, number: int) -> Any:
        return self.objects[number]

    def before_refill(self, container: Any) -> None:  # noqa: B027 - only the host cares
        pass

    def note_error(self, error: BaseException, report: str) -> None:  # noqa: B027 - only the host cares
        pass

    def add_stand_in(self, stand_in: Any, number: int) -> Any:
        self.foreign.add(self.add(stand_in, number))
        return stand_in

    def _unpack_reference(self, tag: str, content: Any) -> Any:
        peer: Any = self
        match tag, content:
            case "ref", number:
                return self.look_up(number)
            case "named", [module, name]:
                return self.find_named(module, name)
            case "path", path:
                return __import__("pathlib").Path(path)
            case "container", [number, kind, option]:
                option = self.unpack(option)
                container = KINDS[kind](*{"deque": ((), option), "defaultdict": (option,)}.get(kind, ()))
                self.shared[self.add(container, number)] = ()
                return container
            case "class", [number, name, module, bases, methods]:
                bases = [base for base in self.unpack(bases) if _may_derive_from(base)]
                return self.add_stand_in(stand_ins.new_class(peer, name, module, bases, methods), number)
            case "module", [number, name, doc, is_package]:
                return self.add_stand_in(stand_ins.new_module(peer, name, doc, is_package), number)
            case "coroutine", [number, name]:
                coroutine: Any = stand_ins.wait_for(peer, lambda: coroutine)
                coroutine.__name__ = coroutine.__qualname__ = name
                return self.add_stand_in(coroutine, number)
            case "error", [number, cls, args, cause, report]:
                if not issubclass(cls := self.unpack(cls), BaseException):
                    raise ValueError("its class is no exception")
                error = self.add_stand_in(stand_ins.new_error(cls, self.unpack(args)), number)
                self.hashes[number] = number
                self.note_error(error, report)
                if (cause := self.unpack(cause)) is not None:
                    error.__cause__ = cause
                return error
            case "instance", [number, cls, copy, hashed]:
                cls, self.hashes[number] = self.unpack(cls), None if hashed is None else int(hashed)
                if not isinstance(cls, stand_ins.StandInType):
                    raise ValueError("its class is no stand-in")
                return self.add_stand_in(stand_ins.new_instance(cls, self.unpack(copy)), number)
        return self.unpack_own(tag, content)


def _may_derive_from(base: Any) -> bool:
    return isinstance(base, stand_ins.StandInType) or base in PLAIN_TYPES or issubclass(base, BaseException)
