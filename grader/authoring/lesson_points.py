"""Holding the points that a lesson states, in tables with a column `Points`, to the manifest's."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from grader.course.exercise import MANIFEST, Exercise
from grader.course.manifest import Check, StaffItem
from grader.student.lesson import lesson_of, lesson_parser


class _Rule(NamedTuple):
    text: str
    points: float


def lesson_states_the_points(exercise: Exercise) -> Iterator[str]:
    """A row may stand for several checks, and secret checks and staff's items may be left out."""
    rows = list(_rows(lesson_of(exercise)))
    rules = [row for row in rows if not re.fullmatch(r"\W*(total|sum|in all)\W*", row.text, re.IGNORECASE)]
    if not rules:
        return
    manifest, stated = exercise.manifest, [rule.points for rule in rules]
    public = [check for check in manifest.checks if not check.secret]
    staff = manifest.staff_items
    listings: list[Sequence[Check | StaffItem]] = [
        manifest.checks,
        [*manifest.checks, *staff],
        public,
        [*public, *staff],
    ]
    fitting = [items for items in listings if sum(item.points for item in items) == sum(stated)]
    one_each = next((items for items in fitting if len(items) == len(rules)), None)
    if not fitting or (one_each and sorted(item.points for item in one_each) != sorted(stated)):
        given = _sum([check.points for check in manifest.checks])
        yield f"Its table gives {_sum(stated)} points, but the checks in {MANIFEST} have {given}. Make them agree."
    elif one_each:
        for rule, item in zip(rules, one_each, strict=True):
            if rule.points != item.points and _is_about(rule, item, one_each):
                yield (
                    f'Its table gives {rule.points:g} for "{rule.text}", but {item.id} in {MANIFEST} has '
                    f"{item.points:g}. Make them agree."
                )
    totals = {sum(item.points for item in items) for items in listings}
    for row in rows:
        if row not in rules and row.points not in totals:
            yield f"Its table has a total of {row.points:g}, but the checks have {exercise.max_score}. Make them agree."


def _rows(lesson: str) -> Iterator[_Rule]:
    for table in SyntaxTreeNode(lesson_parser().parse(lesson)).walk():
        if table.type != "table":
            continue
        header, *rows = (
            [cell.children[0].content for cell in row.children] for part in table.children for row in part.children
        )
        columns = [at for at, name in enumerate(header) if name.strip("*_ ").lower() in ("points", "pts", "marks")]
        for column in columns[:1]:
            for row in rows:
                if number := re.fullmatch(r"[*_]*(\d+(?:[.,]\d+)?)[*_]*(?: ?(?:points?|pts?|marks?))?", row[column]):
                    yield _Rule(" ".join(row[:column] + row[column + 1 :]).strip(), float(number[1].replace(",", ".")))


def _is_about(rule: _Rule, item: Check | StaffItem, items: Sequence[Check | StaffItem]) -> bool:
    """Rows may be in another order than the checks, so the same position is not enough."""

    def shared_words(other: Check | StaffItem) -> int:
        return len(set(re.findall(r"\w{4,}", rule.text.lower())) & set(re.findall(r"\w{4,}", other.title.lower())))

    return all(shared_words(other) < shared_words(item) for other in items if other.points == rule.points)


def _sum(points: Sequence[float]) -> str:
    terms = " + ".join(f"{each:g}" for each in points)
    return f"{terms} = {sum(points):g}" if 1 < len(points) <= 20 else f"{sum(points):g}"
