"""Whether a loop gets anywhere: a snapshot of its variables that can be compared without running its code."""

from collections import deque
from types import FrameType, FunctionType, ModuleType

MOST_VALUES = 4000
DEPTH = 3


class _Same:
    """Compares by identity, and keeps the object alive so that its id is not used again."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other._value is self._value


def snapshot(frame: FrameType) -> object:
    """Containers compare by their members, since a spinner may rebuild one on every turn."""
    level = [*frame.f_locals.values(), *map(frame.f_globals.get, frame.f_code.co_names)]
    found: list[object] = []
    for depth in range(DEPTH):
        inner: list[object] = []
        for value in level:
            if value is None or type(value) in (bool, int, float, str, bytes):
                found.append(value)
            elif isinstance(value, list | tuple | set | frozenset | deque | dict | bytearray):
                if len(found) + len(inner) + len(value) > MOST_VALUES:
                    return object()  # too much to look at, so it equals nothing
                found.append(len(value))
                inner += value.values() if isinstance(value, dict) else value
            else:
                found.append(_Same(value))
                if depth == 0 and not isinstance(value, ModuleType | FunctionType | type):
                    inner += getattr(value, "__dict__", {}).values()
        level = inner
    return found
