"""What is looked for in a download, and what is found."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.submission.files import Submission, same_text


class Wanted(Struct, frozen=True):
    exercise: str
    file: str
    entry: str  # the function or class that an answer defines
    stub: bytes
    earlier_stubs: list[bytes] = []
    course_files: frozenset[str] = frozenset()  # names of the exercise's other files, which answer nothing
    packages: frozenset[str] = frozenset()  # import names

    def is_stub(self, source: bytes) -> bool:
        return any(same_text(source, stub) for stub in (self.stub, *self.earlier_stubs))


def wanted_for(exercises: Iterable[Exercise], earlier_stubs: Mapping[str, list[bytes]] | None = None) -> list[Wanted]:
    return [
        Wanted(
            one.id,
            one.manifest.file,
            one.manifest.entry,
            one.stub,
            [stub for stub in (earlier_stubs or {}).get(one.id, []) if stub != one.stub],
            frozenset(one.files) - {one.manifest.file},
            frozenset(one.manifest.packages),
        )
        for one in exercises
    ]


class Answer(Struct, frozen=True):
    submission: Submission | None  # None exactly when `review` is set
    path: str = ""  # empty when no file was chosen
    untouched: bool = False
    candidates: dict[str, Submission] = {}  # by path, the chosen file and earlier attempts included
    review: str = ""  # why a person must decide
    submitted_at: datetime | None = None  # of the attempt that it came from; naive if the LMS gives no zone
    late: bool | None = None


class HandIn(Struct, frozen=True):
    student_id: str
    name: str
    aliases: dict[str, str] = {}  # canvas_id, moodle_participant, username, sis_id, email
    submitted_at: datetime | None = None  # of the latest attempt
    late: bool | None = None  # None when the download does not say
    answers: dict[str, Answer] = {}  # by exercise id
    review: str = ""  # a problem of the whole hand-in, which puts any answers in doubt too
    notes: list[str] = []
