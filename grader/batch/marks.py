"""marks.csv: the points and comments that staff add to what the checks give."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from grader.batch.directory import Directory, exercise_directory
from grader.batch.people import People, Person, Target
from grader.batch.records import StaffMark
from grader.batch.staff_files import Line, StaffFile
from grader.batch.store import MARKS
from grader.course.exercise import Exercise
from grader.course.manifest import StaffItem
from grader.spreadsheet import fold, parse_number
from grader.storage import fingerprint

MAX_ITEM_LENGTH = 200
MAX_COMMENT_LENGTH = 10_000
MAX_LINES_FOR_ONE = 500
FILE = StaffFile(
    MARKS,
    {
        "student": ("student id", "id", "group"),
        "item": ("criterion",),
        "points": ("point", "score", "mark", "marks"),
        "comment": ("comments", "feedback"),
        "exercise": ("exercise id",),
        "line": ("line number", "line no"),
        "confirmed": (),
    },
    required=("student", "item", "points", "comment"),
)
_PLACE = re.compile(r"(?:(?P<file>.+\.py):|line |l)? ?(?P<line>[1-9]\d{0,6})(?:[.,]0+)?", re.IGNORECASE)


class MarkLine(NamedTuple):
    source: Line
    exercise: str  # blank if it is about the whole hand-in
    declared: StaffItem | None
    mark: StaffMark
    key: str  # the same for as long as the line says the same, however a spreadsheet saves it

    @property
    def fills_in(self) -> tuple[str, str] | None:
        """The exercise and the item of its manifest. Other lines for that item can only take points off."""
        return (self.exercise, self.declared.id) if self.declared and self.mark.max_points is not None else None


def read_marks(
    lines: list[Line], people: People, exercises: Mapping[str, Exercise], dropped: Collection[str]
) -> dict[str, list[MarkLine]]:
    """By student, with those of their group. The marks of a dropped exercise wait until it counts again."""
    reader = _Reader(exercises, dropped)
    by_target: dict[Target, list[MarkLine]] = defaultdict(list)
    for line in lines:
        with line.checked() as cells:
            if not (cells["points"] or cells["comment"]):
                continue  # a line that is still to be filled in
            target = people.find(cells["student"])
            if mark := reader.read(line, target):
                _refuse_a_repeat(mark, by_target[target])
                by_target[target].append(mark)
    return {id: marks for id, person in people.persons.items() if (marks := _marks_of(person, by_target))}


class _Reader:
    def __init__(self, exercises: Mapping[str, Exercise], dropped: Collection[str]) -> None:
        self._exercises, self._ids = exercises, exercise_directory({*exercises, *dropped})
        self._full_marks = sum(full_marks(exercise) for exercise in exercises.values())
        self._items: dict[str, Directory[StaffItem]] = {id: Directory("item") for id in exercises}
        for id, exercise in exercises.items():
            for item in exercise.manifest.staff_items:
                self._items[id].add(item, item.id, name=item.title)

    def read(self, line: Line, target: Target) -> MarkLine | None:
        cells = line.cells
        if len(cells["item"]) > MAX_ITEM_LENGTH or len(cells["comment"]) > MAX_COMMENT_LENGTH:
            raise ValueError(f"an item can have {MAX_ITEM_LENGTH} characters, and a comment {MAX_COMMENT_LENGTH:,}")
        exercise = self._exercise(cells)
        if exercise and exercise not in self._exercises:
            return None
        item = self._items[exercise].get(cells["item"]) if exercise else None
        points = self._points(cells["points"], item)
        place = _PLACE.fullmatch(cells["line"])
        if cells["line"] and not place:
            raise ValueError(f"the line {cells['line']!r} is not a number such as 12, or a place such as helper.py:12")
        mark = StaffMark(
            item=item.title if item else " ".join(cells["item"].split()),
            points=points,
            max_points=item.points if item and points is not None and points >= 0 else None,
            comment=cells["comment"].replace("\r\n", "\n"),
            file=(place and place["file"]) or "",
            line=int(place["line"]) if place else None,
            for_group=target.is_group,
        )
        key = fingerprint(
            [exercise, item.id if item else fold(mark.item), points, fold(mark.comment), mark.line, mark.file]
        )
        return MarkLine(line, exercise, item, mark, key[:16])

    def _exercise(self, cells: dict[str, str]) -> str:
        if cells["exercise"]:
            return self._ids.find(cells["exercise"])
        declaring = [id for id, items in self._items.items() if items.get(cells["item"])]
        possible = declaring or (list(self._exercises) if cells["line"] else [])
        if len(possible) > 1:
            raise ValueError(f"it could be about {' or '.join(possible)}; name one in the column `exercise`")
        return possible[0] if possible else ""

    def _points(self, text: str, item: StaffItem | None) -> float | None:
        if not text:
            return None
        points = parse_number(re.sub(r"\A[-\u2212\u2013] ?", "-", text)) + 0.0  # adding turns -0 into 0
        if item and points > item.points:
            raise ValueError(f"{text} is above the {item.points:g} points of {item.id}")
        if abs(points) > self._full_marks:
            raise ValueError(f"{text} points is more than the full marks, {self._full_marks:g}")
        return points


def full_marks(exercise: Exercise) -> float:
    return exercise.max_score + sum(item.points for item in exercise.manifest.staff_items)


def _refuse_a_repeat(new: MarkLine, earlier: list[MarkLine]) -> None:
    if len(earlier) == MAX_LINES_FOR_ONE:
        raise ValueError(f"a student or group can have {MAX_LINES_FOR_ONE} lines")
    for each in earlier:
        if each.key == new.key and new.mark.points:
            raise ValueError(f"line {each.source.number} says the same, so it would count twice; keep only one")
        if new.fills_in and each.fills_in == new.fills_in:
            raise ValueError(f"line {each.source.number} gives the points for {new.mark.item} too; keep only one")


def _marks_of(person: Person, by_target: Mapping[Target, list[MarkLine]]) -> list[MarkLine]:
    """A member's own points for an item of the manifest replace the group's. Everything else adds up."""
    own = by_target.get(Target(person.id), [])
    replaced = {each.fills_in for each in own} - {None}
    shared = [
        each._replace(mark=replace(each.mark, points=None, max_points=None)) if each.fills_in in replaced else each
        for each in by_target.get(Target(person.group, is_group=True), [])
    ]
    return [*(each for each in shared if each.mark.points is not None or each.mark.comment), *own]
