"""What a rule gives back, and what the rules share."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from grader.grading.run import Run
from grader.grading.testimony import Place, read_stack

HERE = "\0"  # in a message, stands for " at file.py:9", or for nothing where no line is to blame


class Cause(NamedTuple):
    kind: str
    message: str
    stack: list[Place] | None = None
    other_threads: list[Place] | None = None
    hint: str = ""  # in place of the kind's own


def noun_of(run: Run) -> str:
    nouns = Counter(task.noun for task in run.tasks.values())
    return nouns.most_common(1)[0][0] if nouns else "job"


def longest_wait(run: Run, during: Iterable[tuple[float, float]]) -> tuple[list[Place], float]:
    """The student's line at which the caller spent most of those periods, and how long it spent there."""
    starts = [run.seconds(moment) for moment, _ in run.trace.waits]
    spent: dict[int, float] = {}
    for since, until in during:
        for (_, stack), start, end in zip(run.trace.waits, starts, [*starts[1:], run.duration], strict=False):
            if (length := min(end, until) - max(start, since)) > 0:
                spent[stack] = spent.get(stack, 0) + length
    for stack in sorted(spent, key=spent.__getitem__, reverse=True):
        if places := read_stack(run.trace.stacks[stack]):
            return places, spent[stack]
    return [], 0


def where_caller_waits(run: Run) -> list[Place]:
    """Above all, where it waited while work was still to be started."""
    last_start = run.pieces[-1].start if run.pieces else 0
    return longest_wait(run, [(0, last_start)])[0] or longest_wait(run, [(0, run.duration)])[0]
