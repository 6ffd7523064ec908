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


_COUNTS = (Topic.PROCESSES, Topic.REPEATS, Topic.LATE_STARTS)


class Measure(float):
    _topic: Topic
    _log: list[Measurement]

    def __new__(cls, value: float, topic: Topic, log: list[Measurement]) -> Self:
        measure = super().__new__(cls, value)
        measure._topic, measure._log = topic, log
        return measure

    def _compare(self, relation: Literal["<", "<=", "==", ">=", ">"], bound: Any) -> bool:
        passed = bool(_RELATIONS[relation](float(self), bound))
        if isinstance(bound, int | float):
            unit: Literal["s", ""] = "" if self._topic in _COUNTS else "s"
            self._log.append(Measurement(self._topic.value, float(self), relation, float(bound), unit, passed))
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
