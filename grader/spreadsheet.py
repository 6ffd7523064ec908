"""Reading tables as people save them, and writing tables that Excel opens without changing them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.storage import encoding_of

MAX_BYTES = 32 * 1024 * 1024
MAX_CELLS = 5_000_000
LAST_HEADER_LINE = 50

_SAVE_AS = 'save it from the spreadsheet as "CSV UTF-8"'
_PLAIN_NUMBER = re.compile(r"[+-]?(\d{1,20}([.,]\d*)?|[.,]\d+)")
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[.,\s'])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
_DECIMAL_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Formulas; what Excel would rewrite (007, a long id, 1E5, 3-4); and the guard itself, so it can be undone.
_NEEDS_GUARD = re.compile(r"\s*[=+\-@]|['\t\r]|(0\d+|\d{12,}|\d+[eE][+-]?\d+|\d\d?[-/]\d{1,4})\Z")
# A spreadsheet may also split a line at these: LibreOffice by default, and Excel where the decimal mark is a comma.
_NEEDS_INNER_GUARD = re.compile(r"(?<=[;\t])(?=[=+\-@'\"])")


class Row(msgspec.Struct, frozen=True):
    line: int
    cells: list[str]


class Table(msgspec.Struct, frozen=True):
    """Cells have no surrounding spaces, and every row is as wide as the header."""

    path: Path
    header: list[str]
    rows: list[Row]

    def position(self, heading: str) -> int | None:
        """Where the column with this heading is, whatever its case and spacing."""
        found = [index for index, cell in enumerate(self.header) if fold(cell) == fold(heading)]
        if len(found) > 1:
            raise UsageError(f"{self.path}: {len(found)} columns are headed {heading!r}; keep only one")
        return found[0] if found else None

    def cells(self, heading: str) -> list[str]:
        """One cell for each row; all blank if there is no such column."""
        index = self.position(heading)
        return ["" if index is None else row.cells[index] for row in self.rows]


def fold(text: str) -> str:
    return " ".join(text.casefold().split())


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], expected: str = "the expected column names"
) -> Table:
    """The table below the first row that `is_header` accepts. `expected` words that row for an error."""
    lines = io.StringIO(_read_text(path), newline="").readlines()
    located = _locate_header(lines, is_header)
    if located is None:
        raise UsageError(
            f"{path}: none of the first {LAST_HEADER_LINE} lines holds {expected}; "
            f"check that this is the right file, and {_SAVE_AS}"
        )
    start, delimiter, header = located
    reader = csv.reader(islice(lines, start + 1, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[Row] = []
    line = start + 2
    try:
        for record in reader:
            cells = _trimmed(record)
            if len(cells) > len(header):
                raise UsageError(
                    f"{path}, line {line}: {len(cells)} cells under {len(header)} headings; "
                    f"remove the extra cells, or put quotes around a cell that holds {delimiter!r}"
                )
            if cells and cells != header:
                rows.append(Row(line, cells + [""] * (len(header) - len(cells))))
            if len(rows) * len(header) > MAX_CELLS:
                raise UsageError(f"{path}: more than {MAX_CELLS:,} cells; remove the columns that are not needed")
            line = start + 2 + reader.line_num
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {line}: cannot be split into cells ({error}); fix its quotes, or {_SAVE_AS}"
        ) from error
    return Table(path, header, rows)


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; check the path") from error
    if len(content) > MAX_BYTES:
        raise UsageError(f"{path}: larger than {MAX_BYTES >> 20} MiB; remove the columns that are not needed")
    try:
        return content.decode(encoding_of(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}, line {line}: not UTF-8 text; {_SAVE_AS}") from error


def _locate_header(lines: list[str], is_header: Callable[[list[str]], bool]) -> tuple[int, str, list[str]] | None:
    """The header's index among the lines, the delimiter that splits it best, and its cells."""
    delimiters = ",;\t"
    for index, text in enumerate(lines[:LAST_HEADER_LINE]):
        if declared := re.fullmatch(r'sep=([^\s"]|\t)\s*', text):
            delimiters = declared[1]
        elif len(text) < csv.field_size_limit():
            splits = {
                each: _trimmed(next(csv.reader([text], delimiter=each, skipinitialspace=True))) for each in delimiters
            }
            if accepted := [each for each, cells in splits.items() if cells and is_header(cells)]:
                delimiter = max(accepted, key=lambda each: len(splits[each]))
                return index, delimiter, splits[delimiter]
    return None


def _trimmed(record: list[str]) -> list[str]:
    cells = [cell.strip() for cell in record]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def parse_number(text: str) -> float:
    """A number with either decimal mark. The message of the ValueError otherwise names the cell's text."""
    text = text.strip()
    if _DECIMAL_OR_THOUSANDS.fullmatch(text):
        raise ValueError(f"{text!r} could be a decimal or thousands; write it with two or four decimals, or none")
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        text = text.replace(grouped["group"], "")
    if not _PLAIN_NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is not a number")
    return float(text.replace(",", "."))


def guard(text: str) -> str:
    """The text, with an apostrophe before each part that a spreadsheet would run or rewrite."""
    text = _NEEDS_INNER_GUARD.sub("'", text)
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard(cell: str) -> str:
    """The text that `guard` turned into this cell."""
    text = re.sub(r"(?:\A|(?<=[;\t]))'", "", cell)
    return text if guard(text) == cell else cell


def csv_text(rows: Iterable[Sequence[str | float | None]], *, quote_all: bool = False) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return text.getvalue()


def excel_csv(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """Strings stay text, numbers stay numbers, and None is a blank cell."""
    guarded = ([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Excel needs the byte-order mark to read UTF-8. Names taken from file names can hold lone surrogates.
    return csv_text(guarded).encode("utf-8-sig", errors="replace")
