"""The values that pass between reading an export, matching students and writing the upload."""

from enum import StrEnum

import msgspec


class StudentGrade(msgspec.Struct, frozen=True):
    student_id: str
    name: str
    # By kind: canvas_id, moodle_participant, username, sis_id, email.
    aliases: dict[str, str]
    # Of full marks; above 1 with bonus points; None while the grade is unresolved.
    fraction: float | None
    handed_in: bool
    # For the student, in a few words of plain text.
    summary: str = ""
    # True for a group's member, whose number is known to be their own.
    is_member: bool = False

    @property
    def label(self) -> str:
        return _label(self.name, self.student_id)


class Entry(msgspec.Struct, frozen=True):
    """A student's row in the export."""

    line: int
    name: str
    ids: dict[str, str]
    # The kinds of id by which the importer finds this student.
    key_kinds: tuple[str, ...]
    # The cells that precede the score in the upload, by heading.
    identity: dict[str, str]
    # As exported; blank if there is none.
    score: str
    excused: bool
    # Why no score can be imported, if so.
    locked: str
    # Why the absence of a hand-in does not earn a zero, if so.
    no_zero_reason: str
    # Whether the LMS marks the latest submission as late; None if the export does not say.
    late: bool | None = None
    # When that submission was last changed, in the LMS's own words.
    modified: str = ""
    # In a Moodle group assignment, the student's group. It is None in any other export.
    group: str | None = None
    # Until when Moodle has extended the student's deadline, in its own words.
    extension: str = ""
    # The worksheet's feedback comment. It is None if the export has no such column.
    comment: str | None = None

    @property
    def label(self) -> str:
        return _label(self.name, next(iter(self.ids.values()), f"line {self.line}"))


class Gradebook(msgspec.Struct, frozen=True):
    lms: str
    column: str
    maximum: float
    entries: list[Entry]


class Reason(StrEnum):
    NOT_IN_GRADEBOOK = "not in the gradebook"
    AMBIGUOUS = "ambiguous match"
    GROUP_WORK = "group work"
    UNRESOLVED = "unresolved"
    EXCUSED = "excused"
    LOCKED = "cannot be graded in the LMS"
    ALREADY_SCORED = "already scored"
    NOT_IN_DOWNLOAD = "only in the gradebook"
    HANDED_IN_NOTHING = "handed in nothing"
    ZERO_WITHHELD = "zero withheld"


class LeftOut(msgspec.Struct, frozen=True):
    student: str
    reason: Reason
    detail: str


class ImportFile(msgspec.Struct, frozen=True):
    content: bytes
    written: int
    left_out: list[LeftOut]
    # Students who were matched by their name alone.
    matched_by_name: list[str]
    # Students whose score was cut to the column's maximum.
    capped: list[str]


def _label(name: str, identifier: str) -> str:
    return f"{name} ({identifier})" if name and name != identifier else identifier
