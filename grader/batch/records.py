"""What a batch folder stores. Every later release must read these, so fields are only ever added."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.result import Result

FORMAT = 1
Status = Literal["graded", "missing", "needs-review", "grader-error"]


class Assignment(Struct):
    exercise_hash: str
    seed: str  # the same for all students, and for the whole term


class Term(Struct):
    format: int = FORMAT
    exercises: dict[str, Assignment] = {}
    never_lower: bool = False
    named_course: bool = False  # whether --course was given
    stubs: dict[str, list[bytes]] = {}  # all that the course has had, so that an old copy is still untouched
    dropped: dict[str, Assignment] = {}
    grades_hash: str = ""  # of grades.csv as it was written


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


class Published(Struct, frozen=True):
    """A score that a run has put in grades.csv."""

    submission: str
    verdict: str
    score: float
    at: datetime


class History(Struct):
    """One student's history with one exercise."""

    attempts: list[Attempt] = []
    last_from: dict[str, str] = {}  # by source, the fingerprint of what it held when last read
    decision: str = ""  # the fingerprint of the override in force
    decided_after: int = 0  # how many attempts there were when it was made
    published: list[Published] = []


class Student(Struct):
    id: str
    name: str
    aliases: dict[str, str] = {}
    notes: list[str] = []
    entries: dict[str, History] = {}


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
