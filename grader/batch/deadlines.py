"""Who is late and by how much: the deadline, extensions.csv, and the extensions that Moodle shows."""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from grader.batch.people import People, Person, Target
from grader.batch.records import Attempt, Deadline, Student
from grader.batch.staff_files import Line, StaffFile
from grader.batch.store import EXTENSIONS
from grader.batch.times import parse_time, parse_zone
from grader.spreadsheet import fold, parse_number

MAX_DAYS = 1000
FILE = StaffFile(
    EXTENSIONS,
    {
        "student": ("student id", "id", "group"),
        "until": ("due", "due date", "new due date", "deadline", "date"),
        "days": ("extra days",),
        "reason": ("note",),
    },
    required=("student",),
)
_WAIVED = "waived"
_ADVICE = f"give the student a line in {EXTENSIONS}, with a date or the word {_WAIVED}"


class Due(NamedTuple):
    """One student's deadline."""

    moment: datetime | None  # None if it is waived
    zone: tzinfo
    by_staff: bool = False  # whether extensions.csv gives it

    def days_late(self, at: datetime | None) -> int | None:
        """Each day that has begun counts. The deadline's own minute is on time. None if the time is not known."""
        if self.moment is None:
            return 0
        if at is None:
            return None
        at = in_zone(at, self.zone).replace(second=0, microsecond=0)
        if at.timestamp() <= self.moment.timestamp():
            return 0
        # Times of one zone are subtracted as the clock shows them, so a day still ends at the deadline's hour when
        # the clocks change.
        return max(1, math.ceil((at - self.moment) / timedelta(days=1)))


class Deadlines:
    def __init__(self, deadline: Deadline | None, lines: list[Line], people: People, has_roster: bool) -> None:
        self.penalty = deadline.penalty if deadline else 0
        self.notes: list[str] = []
        self._extensions: dict[Target, Due] = {}
        self._usual: Due | None = None
        self._first_marked_late = math.inf
        if deadline is None:
            self.notes += [f"{EXTENSIONS} has no effect without --due."] if lines else []
            return
        zone = parse_zone(deadline.zone)
        self._usual = Due(usual := in_zone(deadline.due, zone), zone)
        for line in lines:
            with line.checked() as cells:
                due, typed = Due(_extended(cells, usual, zone), zone, by_staff=True), cells["student"]
                if typed and people.directory.get(typed) is None:
                    if people.is_expected(typed):
                        continue  # an extension is usually given before the work comes
                    if not has_roster:
                        raise ValueError(
                            f"no hand-in is {typed!r}'s. If that is not mistyped, give your gradebook export as "
                            "--gradebook, or leave the line out until the work comes"
                        )
                if self._extensions.setdefault(people.directory.find(typed), due) != due:
                    raise ValueError(f"an earlier line gives {typed} an extension too; keep only one")

    def of(self, person: Person) -> Due | None:
        """The student's own line comes first, then their group's, then Moodle's extension."""
        if self._usual is None:
            return None
        if due := self._extensions.get(Target(person.id)) or self._extensions.get(Target(person.group, True)):
            return due
        if person.row and (extension := _worksheet_time(person.row.extension)):
            return self._usual._replace(moment=in_zone(extension, self._usual.zone))
        return self._usual

    def learn_from(self, students: Iterable[Student]) -> None:
        """Note from when on Moodle calls work late."""
        if self._usual is None:
            return
        zone = self._usual.zone
        attempts = (each for student in students for history in student.entries.values() for each in history.attempts)
        times = (_worksheet_time(attempt.marked_time) for attempt in attempts if attempt.marked_late)
        self._first_marked_late = min((in_zone(at, zone).timestamp() for at in times if at), default=math.inf)

    def doubt(self, attempt: Attempt, due: Due) -> str:
        """Why the penalty for this attempt cannot be worked out, if so."""
        at = time_of(attempt)
        if not self.penalty or (days := due.days_late(at)) == 0:
            return ""
        if days is None or at is None:
            if attempt.marked_time:
                return f"the worksheet's time, {attempt.marked_time!r}, cannot be read; export it in English"
            worksheet = "" if attempt.e_mailed else "give Moodle's worksheet as --gradebook, or "
            return f"there is no time to work out a late penalty from; {worksheet}put {_WAIVED} in {EXTENSIONS}"
        after_a_late_one = in_zone(at, due.zone).timestamp() >= self._first_marked_late
        if attempt.marked_late is False and after_a_late_one and not due.by_staff:
            return f"Moodle calls this on time and earlier work late, so it has its own due date there; {_ADVICE}"
        return ""


def time_of(attempt: Attempt) -> datetime | None:
    return attempt.submitted_at or _worksheet_time(attempt.marked_time)


def in_zone(at: datetime, zone: tzinfo) -> datetime:
    return at.astimezone(zone) if at.tzinfo else at.replace(tzinfo=zone)


@lru_cache(maxsize=4096)
def _worksheet_time(text: str) -> datetime | None:
    with suppress(ValueError):
        return parse_time(text)
    return None


def _extended(cells: dict[str, str], usual: datetime, zone: tzinfo) -> datetime | None:
    if bool(cells["until"]) == bool(cells["days"]):
        raise ValueError("give either `until` or `days`")
    if _WAIVED in (fold(cells["until"]), fold(cells["days"])):
        return None
    if cells["days"]:
        if not 0 <= (days := parse_number(cells["days"])) <= MAX_DAYS:
            raise ValueError(f"{cells['days']} is not between 0 and {MAX_DAYS} days")
        return usual + timedelta(days=days)
    if (until := in_zone(parse_time(cells["until"]), zone)) < usual:
        raise ValueError(f"{cells['until']} is before the deadline, {usual:%Y-%m-%d %H:%M}")
    return until
