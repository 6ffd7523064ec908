"""Finding the column that the instructor named, and its maximum."""

import difflib
import math
import re

from grader.errors import UsageError
from grader.gradebook.formats import CANVAS, MOODLE_WORKSHEET, Format
from grader.spreadsheet import Row, Table, fold, parse_number


def choose_column(table: Table, form: Format, wanted: str) -> str:
    """The full heading of the points column that has `wanted` as its heading or its title."""
    titles = {heading: parsed["title"] for heading in table.header if (parsed := form.parse_heading(heading))}
    named = [heading for heading in table.header if fold(heading) == fold(wanted)] or [
        heading for heading, title in titles.items() if fold(title) == fold(wanted)
    ]
    on_a_scale = form is MOODLE_WORKSHEET and table.position("Scale") is not None
    points = [heading for heading in titles if not on_a_scale and not re.search(form.not_points, heading, re.I)]
    chosen = [heading for heading in named if heading in points]
    if len(chosen) == 1:
        return chosen[0]
    if chosen:
        raise UsageError(
            f"{table.path}: {wanted!r} fits {len(chosen)} columns; "
            f"pass --column with the whole heading of one:{_listed(chosen)}"
        )
    if named:
        problem = f"{form.lms} cannot import points into the column {named[0]!r}."
    else:
        by_title = {fold(titles[heading]): titles[heading] for heading in points}
        close = difflib.get_close_matches(fold(wanted), by_title, n=1)
        problem = f"there is no column {wanted!r}." + (f" Did you mean {by_title[close[0]]!r}?" if close else "")
    if points:
        raise UsageError(f"{table.path}: {problem} Pass --column with one of:{_listed(points)}")
    raise UsageError(f"{table.path}: {problem} No column takes points; create one in {form.lms}, then export again")


def column_maximum(table: Table, form: Format, column: str, given: float | None, earlier: float | None) -> float:
    if given is not None and not 0 < given < math.inf:
        raise UsageError(f"--column-max is {given:g}; pass the column's full marks, a number above 0")
    stated = _stated_maximum(table, form, column)
    try:
        maximum = parse_number(stated)
    except ValueError:
        maximum = 0
    if maximum <= 0:
        if known := given or earlier:
            return known
        found = f"the maximum of {column!r} as {stated!r}" if stated else f"no maximum for {column!r}"
        raise UsageError(f"{table.path} gives {found}; pass --column-max with the column's full marks")
    if given not in (None, maximum):
        raise UsageError(
            f"{table.path} gives the maximum of {column!r} as {maximum:g}, but --column-max is {given:g}; "
            f"leave the option out, or change the maximum in {form.lms} and export again"
        )
    return maximum


def split_canvas_rows(table: Table) -> tuple[Table, Table]:
    """The students, and the rows about the columns, such as Manual Posting and Points Possible."""
    students: list[Row] = []
    others: list[Row] = []
    for row, canvas_id, section in zip(table.rows, table.cells("ID"), table.cells("Section"), strict=True):
        (students if canvas_id or section else others).append(row)
    return Table(table.path, table.header, students), Table(table.path, table.header, others)


def _stated_maximum(table: Table, form: Format, column: str) -> str:
    if form is CANVAS:
        _, about_columns = split_canvas_rows(table)
        cells = about_columns.cells(column)
    elif form is MOODLE_WORKSHEET:
        cells = table.cells("Maximum grade")
    else:
        parsed = form.parse_heading(column)
        return (parsed and parsed.groupdict().get("maximum")) or ""
    return next((cell for cell in cells if re.search(r"\d", cell)), "")


def _listed(headings: list[str]) -> str:
    return "".join(f"\n  {heading}" for heading in headings)
