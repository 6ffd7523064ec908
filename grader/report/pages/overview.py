"""The instructor's page on a whole class."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

from msgspec import Struct

from grader.kinds import heading_of, topic_of
from grader.report.pages.rendering import render

MAX_BANDS = 10
# The most urgent first, which is the order of the page.
STATUSES = {"grader-error": "Grader error", "needs-review": "Needs review", "missing": "Missing", "graded": "Graded"}


class ExerciseColumn(Struct, frozen=True):
    id: str
    title: str
    max_score: float
    checks: dict[str, str]  # title by check id


class Mark(Struct, frozen=True):
    score: float | None
    passed: list[str] | None  # ids of the checks passed; None when nothing was graded
    mistakes: list[str]


class StudentRow(Struct, frozen=True):
    student_id: str
    name: str
    status: Literal["graded", "missing", "needs-review", "grader-error"]
    note: str
    submitted_at: str
    late: bool | None
    total: float | None
    marks: dict[str, Mark]  # by exercise id
    page: str  # relative URL of their feedback page
    group: str = ""
    staff_points: float | None = None  # None if staff have left no mark
    penalty: float = 0


class Copies(Struct, frozen=True):
    """Hand-ins that differ only in spacing, comments and names."""

    exercise: str
    hand_ins: list[list[str]]  # each with the ids of its students
    compared: int  # how many hand-ins the class has for this exercise
    statements: int
    solution: str  # the file name of the course's solution that they equal, if any
    identical: bool  # byte for byte


class _Summary(NamedTuple):
    exercise: ExerciseColumn
    graded: int
    passes: Counter[str]
    mistakes: Counter[str]


class _CommonMistake(NamedTuple):
    students: int
    summary: _Summary
    heading: str
    topic: str


def overview_page(
    exercises: Sequence[ExerciseColumn],
    students: Sequence[StudentRow],
    notes: Sequence[str],
    copies: Sequence[Copies] = (),
) -> str:
    urgency = {status: rank for rank, status in enumerate(STATUSES)}
    rows = sorted(students, key=lambda row: (urgency[row.status], (row.name or row.student_id).casefold()))
    # Those who handed in nothing say nothing of how hard the exercises were.
    totals = [row.total for row in rows if row.total is not None and row.status != "missing"]
    max_total = sum(exercise.max_score for exercise in exercises)
    summaries = [_summary(exercise, rows) for exercise in exercises]
    mistakes = [
        _CommonMistake(n, each, heading_of(kind), topic_of(kind))
        for each in summaries
        for kind, n in each.mistakes.items()
    ]
    return render(
        "overview",
        scripted=True,
        exercises=exercises,
        students=rows,
        notes=notes,
        waiting=[row for row in rows if row.status in ("grader-error", "needs-review")],
        statuses=STATUSES,
        urgency=urgency,
        counts=Counter(row.status for row in rows),
        dated=any(row.submitted_at or row.late for row in rows),
        late=sum(bool(row.late) for row in rows) if any(row.late is not None for row in rows) else None,
        grouped=any(row.group for row in rows),
        marked=any(row.staff_points is not None for row in rows),
        penalised=any(row.penalty for row in rows),
        # A long answer that few share says the most.
        copies=sorted(copies, key=lambda each: -each.statements / len(each.hand_ins)),
        by_id={row.student_id: row for row in rows},
        max_total=max_total,
        scored=len(totals),
        mean=statistics.fmean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        bands=_bands(totals, max_total),
        summaries=summaries,
        mistakes=sorted(mistakes, key=lambda mistake: -mistake.students),
        link=lambda page: quote(page, safe="/%", errors="replace"),
    )


def _summary(exercise: ExerciseColumn, students: Sequence[StudentRow]) -> _Summary:
    marks = [mark for row in students if (mark := row.marks.get(exercise.id)) and mark.passed is not None]
    passes = Counter(check for mark in marks for check in mark.passed or ())
    return _Summary(exercise, len(marks), passes, Counter(kind for mark in marks for kind in mark.mistakes))


def _bands(totals: list[float], max_total: float) -> list[tuple[str, int]]:
    """How many totals fall in each band, from the top. Full marks are a band of their own."""
    width = max(1, math.ceil(max_total / MAX_BANDS))
    counts = Counter(max_total if total >= max_total else int(max(0, total) // width) * width for total in totals)
    lows = range(0, math.ceil(max_total), width)
    lower = [(f"{low} to <{min(low + width, max_total):g}", counts[low]) for low in lows]
    return [("Full marks", counts[max_total]), *reversed(lower)]
