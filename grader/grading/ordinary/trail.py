"""What one test did to the submission's objects, for its report."""

import re
from collections import deque
from types import ModuleType
from typing import Any

import pytest

from grader.grading.describing import show
from grader.grading.reports import read_outcome
from grader.inside.protocol.objects.stand_ins import StandInType, is_stand_in
from grader.inside.protocol.reports import Error, Place

STEPS_SHOWN = 5
_SYMBOLS = {"__add__": "+", "__sub__": "-", "__mul__": "*", "__truediv__": "/", "__lt__": "<", "__gt__": ">"}


class Trail:
    def __init__(self, names: dict[int, str]) -> None:
        self.names = names  # by the id of a function or a method, as the test found it
        self.reports: dict[int, str] = {}  # by the id of an exception that the submission raised
        self.last_result: object = None
        self.last_error: Error | None = None  # if the last call raised
        self.dishonest: tuple[str, str] | None = None  # a class that equals or contains anything
        self.swallowed: BaseException | None = None
        self.last_arguments: tuple[object, ...] = ()
        self.has_printed = self.has_asked = False
        self._returned = ""
        self._steps: deque[str] = deque(maxlen=STEPS_SHOWN + 1)

    @property
    def scenario(self) -> str:
        steps = list(self._steps)
        return "; ".join(["...", *steps[1:]] if len(steps) > STEPS_SHOWN else steps)

    @property
    def returned_at(self) -> list[Place]:
        outcome = read_outcome(self._returned)
        return [outcome.place] if outcome and outcome.place else []

    def origin_of(self, error: BaseException) -> Error | None:
        outcome = read_outcome(self.reports.get(id(error), ""))
        return outcome.error if outcome else None

    def note_request(self, operation: str, arguments: tuple[Any, ...]) -> None:
        self.has_asked = True
        match operation, arguments:
            case "operate", (target, "__call__", args, kwargs) if self.names.get(id(target)) != "":
                shown = [*(show(each, None, 1) for each in args), *(f"{k}={show(v, None, 1)}" for k, v in kwargs)]
                self._steps.append(f"{self._name(target)}({', '.join(shown)})")
                self.last_arguments = args
            case "operate", (target, "__getitem__", (key,), _):
                self._steps.append(f"{self._name(target)}[{show(key, None, 1)}]")
            case "operate", (target, "__len__" | "__str__" as method, *_):
                self._steps.append(f"{method.strip('_')}({self._name(target)})")
            case "operate", (target, method, (other,), _) if method in _SYMBOLS:
                self._steps.append(f"{self._name(target)} {_SYMBOLS[method]} {show(other, None, 1)}")
            case "setattr", (target, name, value):
                self._steps.append(f"{self._name(target)}.{name} = {show(value, None, 1)}")

    def note_result(self, operation: str, arguments: tuple[Any, ...], value: object) -> None:
        if operation == "start_task":
            self.hide(value)
        if operation == "getattr" and not arguments[1].startswith("__"):
            name = (
                arguments[1]
                if type(arguments[0]).__base__ is ModuleType
                else f"{self._name(arguments[0])}.{arguments[1]}"
            )
            if callable(value):
                self.names[id(value)] = name
                return
            self._steps.append(name)
        if operation == "getattr" or (operation == "operate" and arguments[1] in ("__call__", *_SYMBOLS)):
            self.last_result = value

    def hide(self, function: object) -> None:
        """For one that only the conversation itself calls."""
        self.names[id(function)] = ""

    def note_raised(self, error: BaseException) -> None:
        if (origin := self.origin_of(error)) and origin.stack:
            self.last_error = origin

    def note_return(self, report: str) -> None:
        self._returned, self.last_error = report, None

    def note_if_failure(self, error: object) -> None:
        """A test may raise an AssertionError on purpose, to see it handled. A failed assertion has a message."""
        if isinstance(error, AssertionError | pytest.fail.Exception) and error.args:
            self.swallowed = error

    def _name(self, target: object) -> str:
        if isinstance(target, StandInType):
            return type.__getattribute__(target, "__name__")  # type: ignore[no-any-return]
        is_known = id(target) in self.names or not is_stand_in(target)
        return self.names.get(id(target), "module") if is_known else _as_variable(type(target).__name__)


def _as_variable(class_name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", class_name[:40]).lower()
