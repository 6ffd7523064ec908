"""From a student's history, the staff's decisions and the verdicts, to the scores that count."""

from datetime import UTC, datetime
from typing import NamedTuple

from grader.batch.merging import choices, counted_attempt
from grader.batch.overrides import Override
from grader.batch.records import Attempt, ExerciseGrade, History, Published, Status, Student, StudentResult, Verdict
from grader.spreadsheet import fold

MAX_CHOICES_NAMED = 8


class Selection(NamedTuple):
    submission: str | None  # the one to grade
    attempt: Attempt | None
    review: str
    notes: list[str]
    set_score: float | None = None


def select(history: History, override: Override | None) -> Selection:
    counted, review, note = counted_attempt(history.attempts)
    submission = counted.submission if counted else None
    notes = [note, "the stub is untouched" if counted and counted.untouched else ""]
    if override is None:
        return Selection(submission, counted, review and review + _name_choices(history), notes)
    changed = len(history.attempts) > history.decided_after
    review = "the submission has changed since the override; edit its reason to confirm it" if changed else ""
    reason = f" ({override.reason})" if override.reason else ""
    if override.score is not None:
        return Selection(submission, counted, review, [f"staff set the score{reason}"], override.score)
    chosen = _chosen(history.attempts[: history.decided_after], override.file)
    if chosen is None:
        problem = f"the override's file {override.file!r} does not name exactly one file{_name_choices(history)}"
        return Selection(None, None, problem, [])
    attempt = next(attempt for attempt in history.attempts if chosen in attempt.candidates.values())
    return Selection(chosen, attempt, review, [f"staff chose {override.file}{reason}"])


def exercise_grade(
    history: History, selection: Selection, verdict: tuple[str, Verdict] | str | None, max_score: int, never_lower: bool
) -> ExerciseGrade:
    """`verdict` is its key and itself, or how the grader failed. A new score is added to `history.published`."""
    notes, review = list(selection.notes), selection.review
    score = found = None
    if isinstance(verdict, tuple):
        key, found = verdict
        score = found.result.score if selection.set_score is not None else _publish(history, key, found, never_lower)
        if score != found.result.score:
            notes.append(f"held at {score:g}, though it now scores {found.result.score}")
        notes += found.result.notes
        if found.result.clock == "real" and not found.result.full_marks and selection.set_score is None:
            review = review or "it lost points on the real clock, where load counts; check it with `grade replay`"
    status: Status = "graded"
    if selection.set_score is not None:
        score = selection.set_score
    elif isinstance(verdict, str):
        status, notes = "grader-error", [*notes, " ".join(verdict.split())[:500]]
    elif verdict is None:
        status, notes = "missing", [] if review else ["nothing handed in"]
    if review and status != "grader-error":
        status = "needs-review"
    return ExerciseGrade(score, max_score, status, "; ".join(filter(None, [review, *notes])), found)


def student_result(student: Student, grades: dict[str, ExerciseGrade], counted: list[Attempt]) -> StudentResult:
    statuses = {grade.status for grade in grades.values()}
    gravest: tuple[Status, ...] = ("grader-error", "needs-review", "graded", "missing")
    status = next(status for status in gravest if status in statuses)
    if status != "missing":  # who handed in something earns 0 for the rest; who handed in nothing has no score
        grades = {
            id: ExerciseGrade(0, grade.max_score, grade.status, grade.note) if grade.status == "missing" else grade
            for id, grade in grades.items()
        }
    scores = [grade.score for grade in grades.values() if grade.score is not None]
    exercises_by_note: dict[str, list[str]] = {}
    for id, grade in grades.items():
        exercises_by_note.setdefault(grade.note, []).append(id)
    notes = [f"{', '.join(ids)}: {note}" for note, ids in exercises_by_note.items() if note]
    attempts = counted or [attempt for history in student.entries.values() for attempt in history.attempts[-1:]]
    times = [attempt.submitted_at for attempt in attempts if attempt.submitted_at]
    lateness = [attempt.late for attempt in attempts if attempt.late is not None]
    return StudentResult(
        student_id=student.id,
        name=student.name,
        status=status,
        total=round(sum(scores), 6) if len(scores) == len(grades) else None,
        note=" | ".join([*notes, *student.notes]),
        submitted_at=max(times, key=datetime.timestamp, default=None),
        late=any(lateness) if lateness else None,
        exercises=grades,
    )


def _publish(history: History, key: str, verdict: Verdict, never_lower: bool) -> float:
    score: float = verdict.result.score
    if never_lower:
        earlier = [each.score for each in history.published if each.submission == verdict.submission_hash]
        score = min(max([score, *earlier]), verdict.result.max_score)
    if [(each.verdict, each.score) for each in history.published[-1:]] != [(key, score)]:
        now = datetime.now(UTC).replace(microsecond=0)
        history.published.append(Published(verdict.submission_hash, key, score, now))
    return score


def _chosen(attempts: list[Attempt], typed: str) -> str | None:
    """By its whole name, or by an ending that fits just one file."""
    files, ending = choices(attempts), fold(typed).replace("\\", "/")
    if typed in files:
        return files[typed]
    fits = {files[name] for name in files if f":{fold(name)}".endswith((f"/{ending}", f":{ending}"))}
    return fits.pop() if len(fits) == 1 else None


def _name_choices(history: History) -> str:
    names = list(choices(history.attempts))
    more = f" and {len(names) - MAX_CHOICES_NAMED} earlier" if len(names) > MAX_CHOICES_NAMED else ""
    return f" (files to choose from: {', '.join(names[-MAX_CHOICES_NAMED:])}{more})" if names else ""
