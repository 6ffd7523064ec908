"""Applying staff marks to the work that counts now, and saying when they cannot be relied on."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.marks import MarkLine
from grader.batch.records import StaffMark, Student
from grader.batch.store import MARKS
from grader.intake.names import importable
from grader.spreadsheet import fold
from grader.storage import fingerprint
from grader.submission.files import Submission

_SEEN = "seen-"
Counted = Mapping[str, str]  # a student's submissions that count, by exercise; blank where there is none


class Applied(NamedTuple):
    marks: list[StaffMark]
    review: str


def confirmation(counted: Counted) -> str:
    """A word that names this very work, so that it cannot confirm a later change."""
    return _SEEN + fingerprint(sorted(counted.items()))[:6]


def bind_marks(student: Student, lines: list[MarkLine], counted: Counted) -> None:
    """Record what each new or edited line was written about."""
    for line in lines:
        student.marked.setdefault(line.key, {id: each for id, each in counted.items() if line.exercise in ("", id)})


def apply_marks(
    student: Student, lines: list[MarkLine], counted: Counted, read: Callable[[str], Submission]
) -> Applied:
    """`lines` are all about one exercise, or all about none."""
    marks, reviews = [], []
    stale: dict[str, list[str]] = {}  # line numbers by the word that confirms them
    submission = None
    for line in lines:
        then = student.marked[line.key]
        now = {id: counted.get(id, each) for id, each in then.items()}
        word, confirmed = confirmation(now), fold(line.source.cells["confirmed"])
        if confirmed != word and (now != then or confirmed.startswith(_SEEN)):
            stale.setdefault(word, []).append(str(line.source.number))
            marks.append(replace(line.mark, file="", line=None))
        elif line.mark.line is None:
            marks.append(line.mark)
        else:
            digest = counted[line.exercise]
            submission = submission or (read(digest) if digest else None)
            file, problem = _place(line.mark, submission)
            marks.append(replace(line.mark, file=file, line=None if problem else line.mark.line))
            reviews += [f"{MARKS}, line {line.source.number}: {problem}"] if problem else []
    for word, numbers in stale.items():
        place = f"{'lines' if len(numbers) > 1 else 'line'} {', '.join(numbers)}"
        reviews.insert(
            0, f"the work has changed since {MARKS}, {place}; check that, and write {word} under `confirmed`"
        )
    return Applied(marks, "; ".join(reviews))


def _place(mark: StaffMark, submission: Submission | None) -> tuple[str, str]:
    """The file that the mark is in, or else why it has no place."""
    if submission is None:
        return "", "it names a line, but no file is graded"
    typed = fold(mark.file or submission.name).replace("\\", "/").removeprefix("./")
    file, *others = submission.files_called(typed, fold) or submission.files_called(importable(typed), fold) or [""]
    if not file:
        return "", f"there is no {mark.file}, only {', '.join(submission.code)}"
    if others:
        return "", f"{mark.file} could be {' or '.join([file, *others])}; give its whole path"
    if file not in submission.code:
        return "", f"{file} is data, whose lines are not shown; leave out the file and the line"
    if (length := len(submission.files[file].splitlines())) < (mark.line or 0):
        return "", f"{file} has no line {mark.line}, as it ends at {length}"
    return file, ""
