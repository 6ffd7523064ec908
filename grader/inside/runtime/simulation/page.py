"""The simulated time, which the judge writes into a shared page."""

import mmap
from functools import cache

from grader.inside.settings import TICKS_PER_SECOND, Settings


@cache
def page() -> memoryview:
    with open(Settings.from_environment().clock_page, "rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)).cast("q")


def now_ticks() -> int:
    return page()[0]


def to_ticks(seconds: float) -> int:
    """Rounds up, so that no wait is short, but not over the nanoseconds that reading the clock adds."""
    if seconds != seconds:
        raise ValueError("Invalid value NaN (not a number)")
    return max(1, int(min(seconds, 1e12) * TICKS_PER_SECOND + 0.999))


def deadline_in(seconds: float | None) -> int | None:
    return None if seconds is None else now_ticks() + to_ticks(seconds)


def has_passed(deadline: int | None) -> bool:
    return deadline is not None and now_ticks() >= deadline
