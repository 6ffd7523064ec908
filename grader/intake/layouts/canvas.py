"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`.

A name may end in a number, and a file's name may begin with one. So `team_1_4107_880213_x.py` has two readings: user 1
with the file `880213_x.py`, or user 4107 of the group `team_1`. The rest of the download usually shows which is right.
"""

import re
import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from grader.intake.layouts.upload import Layout, Upload, as_named, split_by
from grader.intake.tree import Node

_IDS = r"_(?P<late>(?i:late)_)?(?P<id>\d+)"
_FILE = r"_(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_NAME = re.compile(rf"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{{5}})|(?P<name>[^\s.-]*?){_IDS}){_FILE}")
_NUMBERED_NAME = re.compile(rf"(?P<name>[^\s.-]*?_\d+){_IDS}{_FILE}")
MAX_GROUP_NUMBER = 999
MIN_STUDENTS_FOR_A_CONVENTION = 3


class _Readings(NamedTuple):
    plain: re.Match[str]
    numbered: re.Match[str] | None  # with the first number as the end of the name


def read(nodes: list[Node]) -> Layout:
    matches, strays = split_by(_NAME, nodes)
    readings = [_readings(match) for _, match in matches]
    resolver = _Resolver(readings)
    uploads = []
    for (node, _), each in zip(matches, readings, strict=True):
        match, review = resolver.resolve(each)
        parts = match.groupdict()
        uploads.append(
            Upload(
                parts["id"] or parts["anon"],
                parts["name"] or "",
                as_named(node, parts["file"]),
                {"canvas_id": parts["id"] or ""},
                late=bool(parts["late"] or parts.get("late_anon")),
                review=review,
                attachment=parts["attachment"] or "",
            )
        )
    # In `alpha_2031_03_lab.py` the number is a year that the whole class shares.
    if 2 * len({upload.student_id for upload in uploads}) <= len({upload.name for upload in uploads}):
        return Layout("Canvas", [], nodes)
    return Layout("Canvas", uploads, strays)


def _readings(plain: re.Match[str]) -> _Readings:
    numbered = None if plain["anon"] or plain["late"] else _NUMBERED_NAME.fullmatch(plain.string)
    # Canvas removes a number from the middle of a name, and none of its ids begins with a zero.
    if not numbered or numbered["name"] != f"{plain['name']}_{plain['id']}":
        return _Readings(plain, None)
    if numbered["id"].startswith("0") or (numbered["attachment"] or "").startswith("0"):
        return _Readings(plain, None)
    return _Readings(plain, numbered)


class _Resolver:
    def __init__(self, readings: list[_Readings]) -> None:
        self._certain = {(plain["name"], plain["id"]) for plain, numbered in readings if not numbered}
        known = [int(plain["attachment"]) for plain, numbered in readings if not numbered and plain["attachment"]]
        self._usual_attachment = statistics.median_high(known) if known else None
        self._second_numbers: dict[str, Counter[str]] = defaultdict(Counter)  # by the name with its first number
        self._first_numbers: dict[str, set[int]] = defaultdict(set)  # by the name without it
        for plain, numbered in readings:
            if numbered:
                self._second_numbers[numbered["name"]][numbered["id"]] += 1
                self._first_numbers[plain["name"]].add(int(plain["id"]))

    def resolve(self, readings: _Readings) -> tuple[re.Match[str], str]:
        """Returns the reading to use, and the reason for a review if it is only a guess."""
        plain, numbered = readings
        if not numbered:
            return plain, ""
        if (is_numbered := self._name_ends_in_number(plain, numbered)) is not None:
            return numbered if is_numbered else plain, ""
        return numbered if int(plain["id"]) <= MAX_GROUP_NUMBER else plain, (
            f"The Canvas user id in {plain.string} could be {plain['id']} or {numbered['id']}. "
            "Check that this row has the right one. If not, take the other number out of the file's name."
        )

    def _name_ends_in_number(self, plain: re.Match[str], numbered: re.Match[str]) -> bool | None:
        """Returns None if the download does not show it."""
        # A student or a group has one user id, and each of their files has an attachment id of its own.
        second_numbers = self._second_numbers[numbered["name"]]
        if (plain["name"], plain["id"]) in self._certain or len(second_numbers) > 1:
            return False
        if second_numbers.total() > 1 or plain["id"].startswith("0") or not numbered["attachment"]:
            return True
        first, second, third = int(plain["id"]), int(numbered["id"]), int(numbered["attachment"])
        if self._is_usual_attachment(second) != self._is_usual_attachment(third):
            return self._is_usual_attachment(third)
        namesakes = self._first_numbers[plain["name"]]
        if len(namesakes) > 1 and max(namesakes) <= MAX_GROUP_NUMBER:  # team_1, team_2
            return True
        # The number is then part of the file's name: a short one, or one that the class was told to put there.
        common = self._is_usual_attachment(second) or len(self._first_numbers) >= MIN_STUDENTS_FOR_A_CONVENTION
        return False if third < min(second, 100) or (common and first > MAX_GROUP_NUMBER) else None

    def _is_usual_attachment(self, number: int) -> bool:
        """Files that were uploaded in the same weeks have ids that are close together."""
        return self._usual_attachment is not None and number / 2 <= self._usual_attachment <= number * 2
