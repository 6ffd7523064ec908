"""The groups file, and telling which hand-in is named after which group."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from grader.batch.records import Membership
from grader.batch.staff_files import StaffFile
from grader.gradebook.matching import name_words
from grader.intake import normal_id
from grader.spreadsheet import fold

# The other headings are those of Canvas's export of a group set, and of common rosters.
FILE = StaffFile(
    "the groups file",
    {
        "group": ("group name", "team", "team name"),
        "student": ("canvas user id", "student id", "id", "username", "login id", "email", "email address"),
        "name": ("full name", "student name"),
        "canvas user id": (),
    },
    required=("group", "student"),
)


def read_groups(path: Path) -> list[Membership]:
    """A student with no group is passed over, as Canvas's export lists those too."""
    members: dict[str, Membership] = {}
    spellings: dict[str, str] = {}
    for line in FILE.read(path):
        with line.checked() as cells:
            if not cells["group"]:
                continue
            if not cells["student"]:
                raise ValueError("it names no student; give each member a line of their own")
            group = spellings.setdefault(fold(cells["group"]), normal_id(cells["group"]))
            aliases = {"canvas_id": cells["canvas user id"]} if cells["canvas user id"] else {}
            member = Membership(group, normal_id(cells["student"]), cells["name"], aliases)
            if (earlier := members.setdefault(member.student, member)).group != group:
                raise ValueError(f"an earlier line puts {member.student} in {earlier.group}; keep only one")
    return list(members.values())


class GroupNames:
    """An LMS drops or changes some characters of a group's name when it names the group's files."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact: dict[str, set[str]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        for name in names:
            self._exact[_spaced(name)].add(name)
            # Moodle escapes the name for HTML first, so `R&D` becomes `Ramp;D`.
            for spelling in (name, html.escape(name, quote=False)):
                self._loose[_letters(spelling)].add(name)

    def fitting(self, name: str) -> set[str]:
        return self._exact.get(_spaced(name)) or (self._loose.get(_letters(name)) if _letters(name) else None) or set()


def _spaced(name: str) -> str:
    return fold(name.replace("_", " "))


def _letters(name: str) -> str:
    return re.sub(r"\W", "", "".join(name_words(name)))
