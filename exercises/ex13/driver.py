"""Uses two spools in one process."""

from collections.abc import Callable
from typing import Any


def side_by_side(spool_class: Callable[[int], Any]) -> list[object]:
    first, second = spool_class(3), spool_class(3)
    first.put("a")
    second.put("b")
    return [second.get(), first.get()]
