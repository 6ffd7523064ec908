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
    solutions: dict[str, str] = {}  # the hashes of the course's, by file name


class Deadline(Struct, frozen=True):
    due: datetime  # as it was typed, so perhaps without a zone
    zone: str  # of every time that names none
    penalty: float = 0  # in percent of full marks, for each day begun


class Column(Struct, frozen=True):
    """The gradebook column that was filled last."""

    heading: str
    maximum: float
    exercises: list[str] = []  # empty if it takes all that count


class Enrolment(Struct, frozen=True):
    """A student's row in a gradebook export."""

    name: str
    ids: dict[str, str]  # by kind; the first is the one that the LMS goes by
    group: str | None = None  # set in a Moodle group assignment
    extension: str = ""


class Roster(Struct, frozen=True):
    lms: str = ""
    rows: list[Enrolment] = []


class Membership(Struct, frozen=True):
    """A line of the groups file."""

    group: str
    student: str  # as it was typed
    name: str = ""
    aliases: dict[str, str] = {}


class Term(Struct):
    format: int = FORMAT
    exercises: dict[str, Assignment] = {}
    never_lower: bool = False
    named_course: bool = False  # whether --course was given
    # Every version, so that a copy of an old stub still counts as untouched. A project's other files are at ID/PATH.
    stubs: dict[str, list[bytes]] = {}
    dropped: dict[str, Assignment] = {}
    grades_hash: str = ""  # of grades.csv as it was written
    course: str = ""  # the path that --course last gave, only ever shown
    left_out: list[str] = []  # exercises that staff decided not to count, and that never have counted
    students: dict[str, int] = {}  # how many attempts each has, which shows a record that is lost or out of date
    lms: str = ""  # Moodle or Canvas, once a download has come from there
    column: Column | None = None
    deadline: Deadline | None = None
    roster: Roster = Roster()
    groups: list[Membership] = []
    staff_files: list[str] = []  # those that had lines in the last run, which shows that one is lost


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

    max_score: float
    score: float | None  # None if there was no verdict


class History(Struct):
    """One student's history with one exercise."""

    attempts: list[Attempt] = []
    last_from: dict[str, str] = {}  # by source, the fingerprint of what it held when last read
    decision: str = ""  # the fingerprint of the override in force
    decided_after: int = 0  # how many attempts there were when it was made
    published: list[Published] = []
    checked: Basis | None = None  # as of the last run
    decided_on: Basis | None = None  # as of the last run before the override was made
    decided_in: str = ""  # the student's group when it was made
    times: dict[str, datetime] = {}  # by submission, when it was first handed in


class Student(Struct):
    id: str
    name: str
    aliases: dict[str, str] = {}
    notes: list[str] = []
    entries: dict[str, History] = {}
    attachments: dict[str, str] = {}  # of the newest Canvas submission: file names by attachment id
    shared_as: str = ""  # the same for each member of a Gradescope group
    group: str = ""  # as of the last run
    from_groups: bool = False  # whether the record was made for a group's member, and not for a hand-in
    # By the fingerprint of each line of marks.csv, the submissions that counted when it was written, by exercise.
    marked: dict[str, dict[str, str]] = {}

    @property
    def is_only_a_member(self) -> bool:
        return self.from_groups and not self.attempt_count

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


class StaffMark(Struct, frozen=True):
    item: str
    points: float | None
    max_points: float | None = None  # set on the line that fills in an item of the manifest
    comment: str = ""
    file: str = ""
    line: int | None = None
    for_group: bool = False


def points_of(marks: list[StaffMark]) -> float:
    return round(sum(mark.points or 0 for mark in marks), 6)


class ExerciseGrade(Struct, frozen=True):
    score: float | None  # for the checks, after staff decisions
    max_score: float
    status: Status
    note: str = ""
    verdict: Verdict | None = None
    held: bool = False  # whether the score is one that was published earlier, and is above the verdict's
    marks: list[StaffMark] = []
    max_marks: float = 0  # of the items that staff grade
    days_late: int = 0
    penalty: float = 0

    @property
    def total(self) -> float | None:
        return None if self.score is None else round(self.score + points_of(self.marks) - self.penalty, 6)

    @property
    def max_total(self) -> float:
        return self.max_score + self.max_marks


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
    group: str = ""
    marks: list[StaffMark] = []  # those that name no exercise
    marks_in_doubt: bool = False  # whether these need review

    @property
    def max_total(self) -> float:
        return sum(grade.max_total for grade in self.exercises.values())

    @property
    def all_marks(self) -> list[StaffMark]:
        return [*(mark for grade in self.exercises.values() for mark in grade.marks), *self.marks]

    @property
    def penalty(self) -> float:
        return round(sum(grade.penalty for grade in self.exercises.values()), 6)
