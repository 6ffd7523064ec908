"""What a batch folder stores. Every later release must read these, so fields are only ever added."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.intake.records import Evidence
from grader.result import Result

FORMAT = 1
Status = Literal["graded", "missing", "needs-review", "grader-error"]


class Assignment(Struct):
    exercise_hash: str
    seed: str  # the same for all students, and for the whole term
    revision: int = 0  # how often staff have changed the exercise; a published score can fall when this rises
    chosen_by: Literal["staff", "class", ""] = ""  # named, or worked on by most; the first release left it unknown


class Term(Struct):
    format: int = FORMAT
    exercises: dict[str, Assignment] = {}
    never_lower: bool = False
    named_course: bool = False  # whether --course was given
    stubs: dict[str, list[bytes]] = {}  # every version, so that a copy of an old stub still counts as untouched
    dropped: dict[str, Assignment] = {}
    grades_hash: str = ""  # of grades.csv as it was written
    course: str = ""  # the path that --course last gave, only ever shown
    left_out: list[str] = []  # exercises that staff decided not to count, and that never have counted
    students: dict[str, int] = {}  # how many attempts each has, which shows a record that is lost or out of date


class Attempt(Struct, frozen=True):
    """What one download held for one student and exercise. Submissions are named by their hashes."""

    submission: str | None
    path: str = ""
    untouched: bool = False
    candidates: dict[str, str] = {}
    review: str = ""
    submitted_at: datetime | None = None
    late: bool | None = None
    e_mailed: bool = False
    unread: Evidence | None = None  # set if `review` is about files that may hold a missing answer
    marked_late: bool | None = None  # what a gradebook export says, where the download does not
    marked_time: str = ""  # the time of submission that this export gave

    @property
    def is_late(self) -> bool | None:
        return self.marked_late if self.late is None else self.late

    @property
    def is_work(self) -> bool:
        """Whether this shows that the student worked on the exercise."""
        return self.unread == "named" if self.unread else bool(self.candidates or self.path) and not self.untouched


class Published(Struct, frozen=True):
    """A score that a run has put in grades.csv."""

    submission: str
    verdict: str
    score: float
    at: datetime
    revision: int = 0  # of the exercise


class Basis(Struct, frozen=True):
    """What staff could see of the checks' result."""

    max_score: int
    score: int | None  # None if there was no verdict


class History(Struct):
    """One student's history with one exercise."""

    attempts: list[Attempt] = []
    last_from: dict[str, str] = {}  # by source, the fingerprint of what it held when last read
    decision: str = ""  # the fingerprint of the override in force
    decided_after: int = 0  # how many attempts there were when it was made
    published: list[Published] = []
    checked: Basis | None = None  # as of the last run
    decided_on: Basis | None = None  # as of the last run before the override was made


class Student(Struct):
    id: str
    name: str
    aliases: dict[str, str] = {}
    notes: list[str] = []
    entries: dict[str, History] = {}

    @property
    def attempt_count(self) -> int:
        return sum(len(history.attempts) for history in self.entries.values())


class Verdict(Struct, frozen=True):
    """A result, and all that is needed to repeat it."""

    submission_hash: str
    exercise_hash: str
    seed: str
    image: str
    grader_version: str
    grader_hash: str
    result: Result


class ExerciseGrade(Struct, frozen=True):
    score: float | None  # what counts, after staff decisions
    max_score: int
    status: Status
    note: str = ""
    verdict: Verdict | None = None
    held: bool = False  # whether the score is one that was published earlier, and is above the verdict's


class StudentResult(Struct, frozen=True, kw_only=True):
    """results/STUDENT.json"""

    format: int = FORMAT
    student_id: str
    name: str
    status: Status
    total: float | None
    note: str
    submitted_at: datetime | None
    late: bool | None
    exercises: dict[str, ExerciseGrade]
