"""A first pass over a download: who is in it, and what they have worked on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from grader.batch.records import Student, Term
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.intake import HandIn, read_download, read_one_student, wanted_for
from grader.spreadsheet import fold
from grader.suggestions import did_you_mean


class Source(NamedTuple):
    hand_ins: Iterable[HandIn]  # can be gone through more than once
    layout: str
    notes: list[str]


class Survey(NamedTuple):
    names: dict[str, str]  # by student id
    worked_on: Counter[str]  # how many students, by exercise


@contextmanager
def open_source(
    path: Path, exercises: Iterable[Exercise], student: str | None, term: Term, known: Mapping[str, Student]
) -> Iterator[Source]:
    wanted = wanted_for(exercises, term.stubs)
    if student is None:
        with read_download(path, wanted) as download:
            yield Source(download, download.layout, list(download.notes))
        return
    typed = fold(student)
    fits = [each.id for each in known.values() if typed in map(fold, [each.id, each.name, *each.aliases.values()])]
    if fits and student not in known:
        if len(fits) > 1:
            raise UsageError(f"--student {student} could be {' or '.join(fits)}. Give the id that grades.csv shows.")
        student = fits[0]
    new = known and student not in known
    notes = [f"{student} is new to this batch.{did_you_mean(student, known)}"] if new else []
    yield Source([read_one_student(path, student, wanted)], "one student's files", notes)


def survey(hand_ins: Iterable[HandIn]) -> Survey:
    found = Survey({}, Counter())
    for hand_in in hand_ins:
        found.names[hand_in.student_id] = hand_in.name
        found.worked_on.update(id for id, answer in hand_in.answers.items() if not answer.untouched)
    return found


def refuse_new_ids_for_known_names(names: dict[str, str], known: Mapping[str, Student]) -> None:
    """Moodle numbers its participants afresh for each assignment, so each would become two students."""
    absent = {student.name for student in known.values() if student.id not in names}
    renumbered = [name for id, name in names.items() if id not in known and name in absent]
    if len(renumbered) > max(1, len(names) // 2):
        raise UsageError(
            f"This download has other ids for {len(renumbered)} students of this batch, such as {renumbered[0]}, "
            "so it is from another assignment. Give it an --out folder of its own."
        )


def describe(hand_in: HandIn) -> str:
    """One line of a dry run."""
    parts = [
        f"{id}: {f'REVIEW: {answer.review}' if answer.review else answer.path}{' (untouched)' * answer.untouched}"
        for id, answer in hand_in.answers.items()
    ]
    parts += filter(None, [hand_in.review and f"REVIEW: {hand_in.review}", "late" if hand_in.late else ""])
    name = "" if hand_in.name == hand_in.student_id else f" ({hand_in.name})"
    return f"{hand_in.student_id}{name}  {' | '.join(['; '.join(parts) or 'nothing found', *hand_in.notes])}"
