"""Uses spools in ways that a list of operations cannot describe."""

from collections.abc import Callable
from typing import Any


def side_by_side(spool_class: Callable[[int], Any]) -> list[object]:
    first, second = spool_class(3), spool_class(3)
    first.put("a")
    second.put("b")
    return [second.get(), first.get()]


def an_exception_as_a_job(spool_class: Callable[[int], Any]) -> bool:
    spool, job = spool_class(1), ValueError("only a job")
    spool.put(job)
    return spool.get() is job
