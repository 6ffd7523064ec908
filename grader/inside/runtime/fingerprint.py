"""A summary of all that can be reached from some values, to tell whether any of it has changed."""

import gc
import itertools
import operator
from collections import deque
from contextlib import suppress
from types import BuiltinMethodType, CellType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from grader.inside.runtime.frames import own_files
from grader.inside.runtime.peeking import MISSING, SCALARS

MAX_OBJECTS = 600
MAX_ITEMS = 100  # of one container
# Objects of these packages change by what other threads and processes do. Asking them changes nothing.
_ASKED = {
    *("threading", "_thread", "multiprocessing", "subprocess", "concurrent", "asyncio", "_asyncio", "selectors"),
    *("select", "socket", "_socket", "ssl", "logging", "re", "enum", "pathlib", "grader", "contextlib", "typing"),
}
_HOLD_DATA = {"asyncio.queues", "multiprocessing.sharedctypes"}
_BY_VALUE = {"datetime", "decimal", "fractions"}
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8


class Fingerprint:
    def __init__(self, values: list[Any]) -> None:
        self.parts: list[object] = []
        self.reached: set[object] = set()  # the ids of objects, and the names that functions use
        self.complete = True  # or else something may have changed unseen
        queue = deque(values)
        while queue and len(self.parts) < MAX_OBJECTS:
            value = queue.popleft()
            if type(value) in SCALARS or value is MISSING:
                self.parts.append(value if value == value else None)
            elif id(value) not in self.reached:
                self.reached.add(id(value))
                queue += self._visit(value)
        self.complete &= not queue

    def _visit(self, value: Any) -> list[Any]:
        """Notes what the object itself holds, and returns the objects to go on with."""
        kind, note = type(value), self.parts.append
        package = str(kind.__module__).partition(".")[0]
        for base in (list, tuple, set, frozenset, deque, dict):
            if issubclass(kind, base):
                note(size := base.__len__(value))
                self.complete &= size <= MAX_ITEMS
                return [*itertools.islice(dict.values(value) if base is dict else base.__iter__(value), MAX_ITEMS)]
        if kind is FunctionType:
            return self._used_by(value)
        if kind is MethodType or kind is BuiltinMethodType:
            return [value.__self__, getattr(value, "__func__", None)]
        if kind is GeneratorType and value.gi_frame:
            note(value.gi_frame.f_lasti)
            return [*value.gi_frame.f_locals.values(), *gc.get_referents(value)]
        if issubclass(kind, type):
            return self._class_state(value)
        if package in _BY_VALUE or kind in (complex, range, itertools.count):
            note(repr(value))
        elif kind.__name__ == "SimpleQueue" and package == "_queue":
            note(value.qsize())
        elif package == "random":
            note(hash(value.getstate()) if kind.__name__ == "Random" else object())
        elif kind is ModuleType or (package in _ASKED and kind.__module__ not in _HOLD_DATA):
            note(id(value))
        elif kind in (CellType, property, staticmethod, classmethod) or _is_python_class(kind):
            return [each for each in gc.get_referents(value) if type(each) is not str or kind is not property]
        else:
            self._visit_opaque(value)
        return []

    def _used_by(self, function: Any) -> list[Any]:
        if function.__code__.co_filename not in own_files():
            return []
        codes, names = [function.__code__], set(function.__code__.co_freevars)
        for code in codes:
            names.update(code.co_names)
            codes += [constant for constant in code.co_consts if isinstance(constant, type(code))]
        self.reached |= names
        used = [function.__globals__[name] for name in sorted(names) if name in function.__globals__]
        return [*used, *(function.__closure__ or ()), *(function.__defaults__ or ())]

    def _class_state(self, kind: type) -> list[Any]:
        members = [value for name, value in vars(kind).items() if not name.startswith("__")]
        own = any(type(each) is FunctionType and each.__code__.co_filename in own_files() for each in members)
        return [each for each in members if type(each).__name__ != "member_descriptor"] if own else []

    def _visit_opaque(self, value: Any) -> None:
        """An object whose state is in C. Buffers and iterators show some of it."""
        was_complete, self.complete = self.complete, False
        if not _is_python_class(type(value), partly=True) or type(value).__module__ == "ctypes":
            with suppress(TypeError, ValueError, BufferError), memoryview(value) as view:
                self.parts.append(hash(view.tobytes()) if view.nbytes < 2**16 else view.nbytes)
                self.complete = was_complete and view.nbytes < 2**16
            with suppress(Exception):
                self.parts.append(operator.length_hint(value))


def _is_python_class(kind: type, partly: bool = False) -> bool:
    written_in_python = [base.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE for base in kind.__mro__[:-1]]
    return any(written_in_python) if partly else all(written_in_python)
