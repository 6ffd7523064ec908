"""Points for checks. They are multiples of a quarter, which floats hold exactly, so sums need no rounding."""

from collections.abc import Iterable

STEP = 0.25

Points = int | float  # a whole value is an int, so that it prints and is stored as 7, not 7.0


def as_points(number: float) -> Points:
    return int(number) if number == int(number) else number


def sum_points(numbers: Iterable[float]) -> Points:
    return as_points(sum(numbers))
