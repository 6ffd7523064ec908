"""What a rule gives back, and the words that the rules share."""

from typing import NamedTuple

from grader.grading.run import Run
from grader.grading.testimony import Place, read_stack
from grader.inside.settings import TICKS_PER_SECOND
from grader.result import Kind

HERE = "\0"  # in a message, stands for " at file.py:9", or for nothing where no line is to blame


class Cause(NamedTuple):
    kind: Kind
    message: str
    stack: list[Place] | None = None
    other_threads: list[Place] | None = None


def seconds(ticks: float) -> str:
    return f"{ticks / TICKS_PER_SECOND:.2f} s"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def noun_of(run: Run) -> str:
    return "request" if any(key.startswith("/") for key in run.tasks) else "job"


def where_caller_waits(run: Run) -> list[Place]:
    return next(filter(None, (read_stack(stack) for stack, _ in run.trace.waits)), [])
