"""From the scores for a student's exercises to their result: staff marks, late penalties and the total."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec.structs import replace

from grader.batch.deadlines import time_of
from grader.batch.deciding import Selection
from grader.batch.loading import Batch
from grader.batch.marking import Applied, apply_marks
from grader.batch.marks import MarkLine
from grader.batch.records import ExerciseGrade, StaffMark, Status, StudentResult, points_of
from grader.batch.staff import Selections, Staff
from grader.batch.store import MARKS
from grader.course.exercise import Exercise
from grader.course.manifest import StaffItem
from grader.points import as_points
from grader.wording import count

_GRAVEST_FIRST: tuple[Status, ...] = ("grader-error", "needs-review", "graded", "missing")


def student_result(
    batch: Batch,
    staff: Staff,
    id: str,
    selections: Selections,
    grades: Mapping[str, ExerciseGrade],
    exercises: Mapping[str, Exercise],
) -> StudentResult:
    person, lines = staff.people.persons[id], staff.marks.get(id, [])
    counted = {exercise: selection.submission or "" for exercise, selection in selections.items()}

    def marks_on(exercise: str) -> Applied:
        own = [line for line in lines if line.exercise == exercise]
        return apply_marks(batch.students[id], own, counted, batch.store.submission)

    grades = dict(grades)
    for name, exercise in exercises.items():
        unmarked = unmarked_items(exercise, selections[name], lines)
        grades[name] = _with_marks(grades[name], exercise, marks_on(name), unmarked)
        grades[name] = _with_penalty(grades[name], selections[name], staff, id)
    general = marks_on("")
    statuses = {grade.status for grade in grades.values()}
    statuses |= {"needs-review"} if general.review else {"graded"} if points_of(general.marks) else set()
    status = next(status for status in _GRAVEST_FIRST if status in statuses)
    if status != "missing":  # who handed in something earns 0 for the rest; who handed in nothing has no score
        grades = {name: replace(each, score=0) if each.status == "missing" else each for name, each in grades.items()}

    records = [batch.students[each] for each in staff.people.records_of(id)]
    worked_on = (name for one in records for name, h in one.entries.items() if any(a.is_work for a in h.attempts))
    notes = [general.review, *_notes(grades, worked_on), *(note for one in records for note in one.notes)]
    attempts = [each.attempt for each in selections.values() if each.attempt]
    attempts = attempts or [
        each for one in records for history in one.entries.values() for each in history.attempts[-1:]
    ]
    times = [attempt.submitted_at for attempt in attempts if attempt.submitted_at]
    lateness = [attempt.is_late for attempt in attempts if attempt.is_late is not None]
    return StudentResult(
        student_id=id,
        name=person.name,
        status=status,
        total=total_of(grades.values(), general.marks),
        note=" | ".join(dict.fromkeys(filter(None, notes))),
        submitted_at=max(times, key=datetime.timestamp, default=None),
        late=any(lateness) if lateness else None,
        exercises=grades,
        group=person.group,
        marks=general.marks,
        marks_in_doubt=bool(general.review),
    )


def total_of(grades: Iterable[ExerciseGrade], general: list[StaffMark]) -> float | None:
    """Never below 0."""
    totals = [grade.total for grade in grades]
    return None if None in totals else as_points(max(0, round(sum(filter(None, totals)) + points_of(general), 6)))


def unmarked_items(exercise: Exercise, selection: Selection, lines: list[MarkLine]) -> list[StaffItem]:
    """Where there is no work to read, the items count 0."""
    if selection.set_score is None and (selection.attempt is None or selection.attempt.untouched):
        return []
    filled = {line.fills_in for line in lines}
    return [item for item in exercise.manifest.staff_items if (exercise.id, item.id) not in filled]


def _with_marks(grade: ExerciseGrade, exercise: Exercise, applied: Applied, unmarked: list[StaffItem]) -> ExerciseGrade:
    items = exercise.manifest.staff_items
    grade = replace(grade, marks=applied.marks, max_marks=sum(item.points for item in items))
    if grade.status == "missing" and points_of(applied.marks):
        grade = replace(grade, status="graded", score=0)
    for item in items:
        if item not in unmarked and points_of([mark for mark in applied.marks if mark.item == item.title]) < 0:
            grade = _in_review(grade, f"the lines for {item.id} in {MARKS} add up to less than 0")
    if unmarked:
        grade = _in_review(grade, f"{MARKS} has no points yet for {', '.join(item.id for item in unmarked)}")
    return _in_review(grade, applied.review)


def _with_penalty(grade: ExerciseGrade, selection: Selection, staff: Staff, id: str) -> ExerciseGrade:
    attempt, deadlines = selection.attempt, staff.deadlines
    due = deadlines.of(staff.people.persons[id])
    if due is None or attempt is None or grade.total is None:
        return grade
    days = due.days_late(time_of(attempt)) or 0
    penalty = round(max(0, min(grade.total, days * deadlines.penalty / 100 * grade.max_total)), 6)
    lateness = count(days, "day") + " late" + (f", which costs {penalty:g}" if penalty else "") if days else ""
    grade = replace(grade, days_late=days, penalty=penalty, note="; ".join(filter(None, [grade.note, lateness])))
    return _in_review(grade, deadlines.doubt(attempt, due) if penalty or grade.total else "")


def _in_review(grade: ExerciseGrade, reason: str) -> ExerciseGrade:
    if not reason:
        return grade
    status: Status = "grader-error" if grade.status == "grader-error" else "needs-review"
    parts = [reason, grade.note] if grade.status in ("graded", "missing") else [grade.note, reason]
    return replace(grade, status=status, note="; ".join(filter(None, parts)))


def _notes(grades: Mapping[str, ExerciseGrade], worked_on: Iterable[str]) -> list[str]:
    exercises_by_note: dict[str, list[str]] = {}
    for id, grade in grades.items():
        exercises_by_note.setdefault(grade.note, []).append(id)
    if ahead := [id for id in dict.fromkeys(worked_on) if id not in grades]:
        exercises_by_note["handed in, but not counted"] = ahead
    return [f"{', '.join(ids)}: {note}" for note, ids in exercises_by_note.items() if note]
