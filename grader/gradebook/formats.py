"""What each LMS exports, and the little that its importer is given back."""

import re

import msgspec

from grader.spreadsheet import fold

COMMENTS = "Feedback comments"  # of Moodle's worksheet


class Format(msgspec.Struct, frozen=True, kw_only=True):
    lms: str
    # An export has every heading of one of these sets.
    signatures: list[set[str]]
    # Heading by kind of id.
    id_headings: dict[str, str]
    key_kinds: tuple[str, ...]
    # Matches the heading of a grade column. Groups: title, and where the heading states it, maximum.
    grade_heading: str
    # Matches the heading of a grade column that points cannot be imported into.
    not_points: str = r"(?!)"
    # Any other column would be imported too, and could undo a change made since the export.
    upload_headings: list[str]
    # Heading and cell of a last column that the importer requires.
    line_end: tuple[str, str] | None = None
    # Whether the importer is known to take a score above the maximum.
    takes_bonus: bool = False
    quote_all: bool = False
    encoding: str = "utf-8"

    def recognises(self, header: list[str]) -> bool:
        headings = {fold(cell) for cell in header}
        return any(signature <= headings for signature in self.signatures)

    def parse_heading(self, heading: str) -> re.Match[str] | None:
        return re.fullmatch(self.grade_heading, heading, re.IGNORECASE)


CANVAS = Format(
    lms="Canvas",
    signatures=[{"student", "id", "section"}, {"lastname", "firstname", "id", "section"}],
    id_headings={"canvas_id": "ID", "sis_id": "SIS User ID", "username": "SIS Login ID"},
    key_kinds=("canvas_id",),
    grade_heading=r"(?P<title>.+?)\s*\(\d+\)",
    # The importer drops these, even when one is part of an assignment's title.
    not_points=r"(?-i:(Current|Final) (Score|Points|Grade)|Override (Score|Grade))",
    # No Points Possible row follows: importing one sets the assignment's maximum.
    upload_headings=["Student", "ID", "Section"],
    takes_bonus=True,
)
MOODLE_WORKSHEET = Format(
    lms="Moodle",
    signatures=[{"identifier", "grade", "last modified (grade)"}],
    id_headings={
        "moodle_participant": "Identifier",
        "email": "Email address",
        "sis_id": "ID number",
        "username": "Username",
    },
    key_kinds=("moodle_participant",),
    grade_heading=r"(?P<title>Grade)",
    # The importer requires the time, and by it skips grades that have changed since the export.
    upload_headings=["Identifier", "Last modified (grade)"],
)
MOODLE_GRADEBOOK = Format(
    lms="Moodle gradebook",
    signatures=[{"email address", "last downloaded from this course"}],
    id_headings={"email": "Email address", "sis_id": "ID number", "username": "Username"},
    key_kinds=("email",),
    grade_heading=r"(Assignment: )?(?P<title>.+?) \((Real|Percentage|Letter)\)",
    not_points=r"\((Percentage|Letter)\)$|^(?!Assignment: ).* total \(Real\)$",
    upload_headings=["Email address"],
)
BRIGHTSPACE = Format(
    lms="Brightspace",
    signatures=[{"orgdefinedid"}, {"username", "end-of-line indicator"}],
    id_headings={"sis_id": "OrgDefinedId", "username": "Username", "email": "Email"},
    key_kinds=("sis_id", "username"),
    grade_heading=(
        r"(?P<title>.+?) ((Points|Weighted|Text) Grade|(Grade|Scheme) Symbol)"
        r"\s*(<(.*?MaxPoints:(?P<maximum>[\d.,]+))?.*>)?"
    ),
    not_points=r"^(?!.* Points Grade\s*(<Numeric.*>)?$)",
    upload_headings=["OrgDefinedId", "Username"],
    line_end=("End-of-Line Indicator", "#"),
)
BLACKBOARD = Format(
    lms="Blackboard",
    signatures=[{"last name", "first name", "username"}],
    id_headings={"username": "Username", "sis_id": "Student ID"},
    key_kinds=("username",),
    # Without the number after the bar, the importer would make a new column.
    grade_heading=r"(?P<title>.+?)\s*(\[Total Pts: (up to )?(?P<maximum>[\d.,]+)[^]]*\]\s*)?\|\d+",
    not_points=r"\[Total Pts: (?![\d.,]+( Score)?\])",
    upload_headings=["Last Name", "First Name", "Username"],
    quote_all=True,
    encoding="utf-8-sig",
)

# Blackboard is last because other exports can have its headings too.
FORMATS = {each.lms: each for each in (CANVAS, MOODLE_WORKSHEET, MOODLE_GRADEBOOK, BRIGHTSPACE, BLACKBOARD)}
