"""Numbers that remember what a check compared them with, so that a plain `assert` can be reported."""

import operator
from enum import Enum
from typing import Any, Literal, Self

from grader.result import Measurement

_RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}


class Topic(Enum):
    """What a check was looking at. The value is the name that reports give it."""

    RESULT = "result"
    ERROR = "error"
    WORK_ORDER = "order of work"
    ELAPSED = "time"
    STALL = "longest wait"
    PROCESSES = "processes"
    REPEATS = "repeats"
    SHORTEST_REST = "shortest rest"
    LONGEST_REST = "longest rest"
    LATE_STARTS = "late starts"
    AT_ONCE = "at once"
    THREADS = "threads"
    CHILDREN = "child processes"
    CHILDREN_LEFT = "processes left"
    WAKEUPS = "wake-ups"
    OWN = "something of the suite's own"


class Measure(float):
    _name: str
    _unit: Literal["s", ""]
    _log: list[Measurement]

    def __new__(cls, value: float, name: str, unit: Literal["s", ""], log: list[Measurement]) -> Self:
        measure = super().__new__(cls, round(value, 6))  # whole ticks, without the noise of subtraction
        measure._name, measure._unit, measure._log = name, unit, log
        return measure

    def _compare(self, relation: Literal["<", "<=", "==", ">=", ">"], bound: Any) -> bool:
        passed = bool(_RELATIONS[relation](float(self), bound))
        if isinstance(bound, int | float):
            self._log.append(Measurement(self._name, float(self), relation, float(bound), self._unit, passed))
        return passed

    def __lt__(self, bound: float) -> bool:
        return self._compare("<", bound)

    def __le__(self, bound: float) -> bool:
        return self._compare("<=", bound)

    def __eq__(self, bound: object) -> bool:
        return self._compare("==", bound)

    def __ge__(self, bound: float) -> bool:
        return self._compare(">=", bound)

    def __gt__(self, bound: float) -> bool:
        return self._compare(">", bound)

    __hash__ = float.__hash__
