"""What is looked for in a download, and what is found."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from posixpath import basename
from typing import Literal

from msgspec import Struct

from grader.course.exercise import Exercise
from grader.submission.files import MAX_BYTES, Submission, defines, imports_own_module, same_text, top_module
from grader.submission.project import Project, project_of

# Why a file that was not graded may hold an answer: it is named after the exercise, it holds code, or it may.
Evidence = Literal["named", "code", "document"]


class Wanted(Struct, frozen=True):
    exercise: str
    file: str  # without the package that it may lie in
    entry: str  # the function or class that an answer defines
    stub: bytes
    earlier_stubs: list[bytes] = []
    course_files: dict[str, bytes] = {}  # the exercise's other files, which answer nothing
    packages: frozenset[str] = frozenset()  # import names
    asked: bool = False  # whether it is known to be the one that is graded, and not another with the same entry
    project: Project | None = None

    @property
    def names(self) -> tuple[str, str]:
        """What students name their files after: the exercise, and its module or package."""
        return self.exercise, top_module(self.project.file if self.project else self.file)

    def is_stub(self, source: bytes) -> bool:
        return any(same_text(source, stub) for stub in (self.stub, *self.earlier_stubs))

    def is_untouched(self, submission: Submission) -> bool:
        return self.is_stub(submission.source) and not imports_own_module(submission, self.course_files, self.packages)

    def is_defined_in(self, source: bytes) -> bool:
        return defines(source, self.entry)


def stub_key(exercise: Exercise, name: str) -> str:
    """What the versions of one of the stub's files are stored under."""
    return exercise.id if name == exercise.manifest.file else f"{exercise.id}/{name}"


def stub_versions(exercise: Exercise, stored: Mapping[str, list[bytes]]) -> dict[str, list[bytes]]:
    """By file, including those that the stub no longer has."""
    prefix = f"{exercise.id}/"
    others = {key.removeprefix(prefix): versions for key, versions in stored.items() if key.startswith(prefix)}
    return others | {exercise.manifest.file: stored.get(exercise.id, [])}


def wanted_for(
    exercises: Iterable[Exercise], earlier_stubs: Mapping[str, list[bytes]] | None = None, asked: Collection[str] = ()
) -> list[Wanted]:
    return [
        Wanted(
            one.id,
            basename(one.manifest.file),
            one.manifest.entry,
            one.stub,
            [stub for stub in (earlier_stubs or {}).get(one.id, []) if stub != one.stub],
            {name: content for name, content in one.files.items() if name not in one.stub_files},
            frozenset(one.manifest.packages),
            one.id in asked,
            project_of(one, stub_versions(one, earlier_stubs or {})),
        )
        for one in exercises
    ]


class Candidate(Struct, frozen=True):
    """A file that may be the answer, with all that belongs to it."""

    path: str
    named: bool  # has the exercise's file name, and not just its function; for a project, its package's name too
    untouched: bool
    submission: Submission | None
    helper_paths: list[str]
    doubt: str
    places: dict[str, str] = {}  # as in an answer

    @property
    def size(self) -> int:
        return sum(map(len, self.submission.code.values())) if self.submission else MAX_BYTES


class Answer(Struct, frozen=True):
    submission: Submission | None  # None exactly when `review` is set
    path: str = ""  # empty when no file was chosen
    untouched: bool = False
    candidates: dict[str, Submission] = {}  # by path, the chosen file and earlier attempts included
    review: str = ""  # why a person must decide
    submitted_at: datetime | None = None  # of the attempt that it came from; naive if the LMS gives no zone
    late: bool | None = None
    times: dict[str, datetime] = {}  # by path, when each attempt's edited answer was handed in
    places: dict[str, str] = {}  # for a project, each file's path in the hand-in, by its name in the submission


class Unread(Struct, frozen=True):
    """Files that were not graded, and that may hold the answer to an exercise that has no edited one."""

    evidence: Evidence  # the strongest among the files
    review: str


class HandIn(Struct, frozen=True):
    student_id: str
    name: str
    aliases: dict[str, str] = {}  # canvas_id, moodle_participant, username, sis_id, email
    submitted_at: datetime | None = None  # of the latest attempt
    late: bool | None = None  # None when the download does not say
    answers: dict[str, Answer] = {}  # by exercise id
    review: str = ""  # a problem of the whole hand-in, which puts any answers in doubt too
    notes: list[str] = []
    unread: dict[str, Unread] = {}  # by exercise id
    refusal: str = ""  # why the latest attempt was not read at all; `review` has it too
    attachments: dict[str, str] = {}  # file names by Canvas's attachment id, which feedback has to quote
    shared_as: str = ""  # the same for each member of a Gradescope group


def normal_id(student_id: str) -> str:
    """A spreadsheet does not show extra spaces, so they must not tell two ids apart."""
    return " ".join(student_id.split()) or ascii(student_id)
