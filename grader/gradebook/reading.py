"""Reading an export: who is in it, and what the chosen column already says about each."""

import re
from collections import Counter
from pathlib import Path

from grader.errors import UsageError
from grader.gradebook.columns import choose_column, column_maximum, split_canvas_rows
from grader.gradebook.formats import CANVAS, COMMENTS, FORMATS, MOODLE_WORKSHEET, Format
from grader.gradebook.matching import comparable_id, name_words
from grader.gradebook.records import Entry, Gradebook
from grader.spreadsheet import Table, fold, guard, read_table

_EXCUSED = {"ex", "excused", "exempt", "exempted"}
# Blackboard's marks for work without a score. "Needs Grading(8.00)" has one, from an earlier attempt.
_AWAITING_SCORE = {"needs grading", "needs marking", "in progress"}
_NAME_HEADINGS = ["Student", "Full name", "LastName", "Last Name", "Surname", "FirstName", "First Name"]
_OTHER_HEADINGS = ["Status", "Group", "Last modified (submission)", "Grade can be changed", "End-of-Line Indicator"]
_ID_PATTERNS = {"canvas_id": r"(\d+)", "moodle_participant": r"Participant (\d+)"}
_REWRITTEN_AS_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+|\d+[.,]0+")


def read_gradebook(
    path: Path, column: str, column_max: float | None = None, earlier_max: float | None = None
) -> Gradebook:
    """`earlier_max` is used only if neither the export nor `column_max` gives the maximum."""
    table = read_table(
        path,
        lambda header: _format_of(header) is not None,
        expected="the English headings of a Canvas, Moodle, Blackboard or Brightspace export",
    )
    form = _format_of(table.header)
    assert form is not None
    heading = choose_column(table, form, column)
    maximum = column_maximum(table, form, heading, column_max, earlier_max)
    if form is CANVAS:
        table, _ = split_canvas_rows(table)
    if not table.rows:
        raise UsageError(f"{path}: no students below the header; clear the filters in {form.lms} and export again")
    return Gradebook(
        form.lms, "Grade" if form is MOODLE_WORKSHEET else heading, maximum, _entries(table, form, heading)
    )


def _format_of(header: list[str]) -> Format | None:
    return next((form for form in FORMATS.values() if form.recognises(header)), None)


def _entries(table: Table, form: Format, column: str) -> list[Entry]:
    headings = {column, COMMENTS, *_NAME_HEADINGS, *_OTHER_HEADINGS, *form.id_headings.values(), *form.upload_headings}
    columns = {heading: table.cells(heading) for heading in headings}
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    names = [", ".join(filter(None, (cells[heading] for heading in _NAME_HEADINGS))) for cells in rows]
    ids = [_ids(cells, form, f"{table.path}, line {row.line}") for row, cells in zip(table.rows, rows, strict=True)]
    keys = [[(kind, comparable_id(each[kind])) for kind in form.key_kinds if kind in each] for each in ids]
    rows_with_key = Counter(key for each in keys for key in each)
    rows_with_name = Counter(names)
    # Brightspace exports either of its two ids, or both.
    absent = {heading for heading in form.id_headings.values() if table.position(heading) is None}
    uploaded = [heading for heading in form.upload_headings if heading not in absent]
    has_line_ends = any(cells["End-of-Line Indicator"] for cells in rows)
    has_groups = form is MOODLE_WORKSHEET and table.position("Group") is not None
    has_comments = form is MOODLE_WORKSHEET and table.position(COMMENTS) is not None

    entries = []
    for row, cells, name, own_ids, own_keys in zip(table.rows, rows, names, ids, keys, strict=True):
        # Canvas falls back on the name for a student who has left, and takes any row that says
        # Points Possible for the maximum. Students can choose their names.
        cells["Student"] = "" if rows_with_name[name] > 1 or "Points Possible" in name else name
        score = fold(cells[column])
        if not own_keys:
            damage = f"has no {form.id_headings[form.key_kinds[0]]}"
        elif any(rows_with_key[key] > 1 for key in own_keys):
            damage = "has the same id as another; export again"
        elif has_line_ends and not cells["End-of-Line Indicator"]:
            damage = "is cut short, or is not a student"
        else:
            damage = ""
        entries.append(
            Entry(
                line=row.line,
                name=name,
                ids=own_ids,
                key_kinds=form.key_kinds,
                identity=_identity(cells, uploaded),
                score="" if score == "-" or score in _AWAITING_SCORE else cells[column],
                excused=score in _EXCUSED,
                locked=f"line {row.line} {damage}" if damage else _why_locked(cells, score),
                no_zero_reason=_why_no_zero(name, own_ids, score, fold(cells["Status"])),
                late=_is_late(fold(cells["Status"])) if form is MOODLE_WORKSHEET else None,
                modified=cells["Last modified (submission)"].strip("-"),
                group=cells["Group"] if has_groups else None,
                extension=cells["Status"].partition("Extension granted until: ")[2].partition(" - ")[0],
                comment=cells[COMMENTS] if has_comments else None,
            )
        )
    return entries


def _identity(cells: dict[str, str], headings: list[str]) -> dict[str, str]:
    """Ids go back as they came, or the importer would not know them."""
    return {heading: guard(cells[heading]) if heading in _NAME_HEADINGS else cells[heading] for heading in headings}


def _ids(cells: dict[str, str], form: Format, where: str) -> dict[str, str]:
    ids = {}
    for kind, heading in form.id_headings.items():
        if not (value := cells[heading].removeprefix("#")):
            continue
        parsed = re.fullmatch(_ID_PATTERNS.get(kind, r"(.*)"), value, re.DOTALL)
        if not parsed or (kind in form.key_kinds and _REWRITTEN_AS_NUMBER.fullmatch(value)):
            raise UsageError(
                f"{where}: {value!r} is not the {heading} that {form.lms} wrote; "
                "export again, and use the file without saving it from a spreadsheet"
            )
        ids[kind] = parsed[1]
    return ids


def _is_late(status: str) -> bool | None:
    """Moodle joins the parts of a status with dashes, as in "Submitted for grading - 9 days 2 hours late - Graded"."""
    if re.search(r"\blate\b", status):
        return True
    return False if status.startswith(("submitted", "draft")) else None


def _why_locked(cells: dict[str, str], score: str) -> str:
    if fold(cells["Grade can be changed"]) == "no":
        return "the grade is locked or overridden in the gradebook"
    return "not assigned to this student, or graded anonymously" if score == "n/a" else ""


def _why_no_zero(name: str, ids: dict[str, str], score: str, status: str) -> str:
    if score in _AWAITING_SCORE or status.startswith(("submitted", "draft")):
        return "the LMS shows work from this student; download the submissions again"
    is_canvas_test = sorted(name_words(name)) == ["student", "test"] and "sis_id" not in ids
    if is_canvas_test or ids.get("username", "").endswith("_previewuser"):
        return "this is the LMS's test student"
    return ""
