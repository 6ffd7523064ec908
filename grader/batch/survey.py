"""A first pass over a download: who is in it, and what they have worked on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from grader.batch.records import Roster, Student
from grader.errors import UsageError
from grader.intake import HandIn, Wanted, read_download, read_one_student
from grader.spreadsheet import fold
from grader.suggestions import did_you_mean


class Source(NamedTuple):
    hand_ins: Iterable[HandIn]  # can be gone through more than once
    layout: str
    notes: list[str]


class Survey(NamedTuple):
    students: dict[str, Student]  # those in the download, with only their ids and names
    has_times: bool
    in_download: set[str]  # the exercises that they worked on
    # These are of the whole class, with the students of earlier downloads.
    workers: defaultdict[str, set[str]]  # by exercise, the students who worked on it
    possible_workers: defaultdict[str, set[str]]  # by exercise, those with code that could not be read
    active: int  # how many students worked on any exercise

    def is_common(self, exercise: str) -> bool:
        """Whether two thirds of the class worked on it."""
        return 3 * len(self.workers[exercise]) >= 2 * self.active

    def is_rare(self, exercise: str) -> bool:
        """Whether a tenth of the class at most can have worked on it, or just one of five or more."""
        students = len(self.workers[exercise] | self.possible_workers[exercise])
        return 10 * students <= self.active or (students == 1 and self.active >= 5)

    def describe(self, exercises: Iterable[str]) -> str:
        return ", ".join(f"{id} ({len(self.workers[id])} worked on it)" for id in exercises)


@contextmanager
def open_source(
    path: Path, student: str | None, wanted: list[Wanted], known: Mapping[str, Student], roster: Roster
) -> Iterator[Source]:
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
    enrolled = any(typed in map(fold, row.ids.values()) for row in roster.rows)  # so the id is no typing mistake
    notes = [f"{student} is new to this batch.{'' if enrolled else did_you_mean(student, known)}"] if new else []
    yield Source([read_one_student(path, student, wanted)], "One student's files", notes)


def survey(hand_ins: Iterable[HandIn], known: Mapping[str, Student]) -> Survey:
    students: dict[str, Student] = {}
    has_times = False
    workers, possible_workers = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for hand_in in hand_ins:
        students[hand_in.student_id] = Student(hand_in.student_id, hand_in.name, hand_in.aliases)
        has_times |= hand_in.submitted_at is not None
        for id, answer in hand_in.answers.items():
            if not answer.untouched:
                workers[id].add(hand_in.student_id)
        for id, unread in hand_in.unread.items():
            if unread.evidence != "document":
                (workers if unread.evidence == "named" else possible_workers)[id].add(hand_in.student_id)
    _refuse_new_ids_for_known_names({id: student.name for id, student in students.items()}, known)
    in_download = set(workers)
    for student in known.values():
        for id, history in student.entries.items():
            if any(attempt.is_work for attempt in history.attempts):
                workers[id].add(student.id)
    active = len(set[str]().union(*workers.values()))
    return Survey(students, has_times, in_download, workers, possible_workers, active)


def _refuse_new_ids_for_known_names(names: dict[str, str], known: Mapping[str, Student]) -> None:
    """Moodle numbers its participants afresh for each assignment, so each would become two students."""
    absent = {student.name for student in known.values() if student.id not in names}
    renumbered = [name for id, name in names.items() if id not in known and name in absent]
    if len(renumbered) > max(1, len(names) // 2):
        raise UsageError(
            f"This download has other ids for {len(renumbered)} students of this batch, such as {renumbered[0]}, "
            "so it is from another assignment. Give it an --out folder of its own."
        )


def describe(hand_in: HandIn, counted: Collection[str]) -> str:
    """One line of a dry run."""
    parts = [
        f"{id}: {f'REVIEW: {answer.review}' if answer.review else answer.path}{' (untouched)' * answer.untouched}"
        for id, answer in hand_in.answers.items()
    ]
    if not hand_in.review:
        parts += [f"{id}: REVIEW: {unread.review}" for id, unread in hand_in.unread.items() if id in counted]
    parts += filter(None, [hand_in.review and f"REVIEW: {hand_in.review}", "late" if hand_in.late else ""])
    name = "" if hand_in.name == hand_in.student_id else f" ({hand_in.name})"
    return f"{hand_in.student_id}{name}  {' | '.join(['; '.join(parts) or 'nothing found', *hand_in.notes])}"
