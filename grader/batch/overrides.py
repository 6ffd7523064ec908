"""overrides.csv: the staff's decisions."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.batch.records import History
from grader.errors import UsageError
from grader.spreadsheet import Table, excel_csv, fold, parse_number, read_table, unguard
from grader.storage import fingerprint
from grader.suggestions import did_you_mean

HEADINGS = {
    "student": ("student", "student_id", "student id", "id"),
    "exercise": ("exercise", "exercise_id", "exercise id"),
    "file": ("file", "chosen file", "chosen_file"),
    "score": ("score", "points"),
    "reason": ("reason", "note"),
}
EMPTY_FILE = excel_csv([list(HEADINGS)])


class Override(NamedTuple):
    file: str
    score: float | None
    reason: str


Overrides = dict[tuple[str, str], Override]  # by student and exercise


def read_overrides(path: Path, students: Collection[str], max_scores: Mapping[str, int]) -> Overrides:
    """A decision that cannot be applied is an error: none is ever passed over."""
    if not path.exists() or not path.stat().st_size:
        return {}
    table = read_table(path, _is_header, f"the headings {', '.join(HEADINGS)}")
    student_ids, exercise_ids = _spellings(students), _spellings(max_scores)
    overrides: Overrides = {}
    for row, *cells in zip(table.rows, *(_column(table, names) for names in HEADINGS.values()), strict=True):
        student, exercise, file, score, reason = map(unguard, cells)
        try:
            key = _known(student, student_ids, "student"), _known(exercise, exercise_ids, "exercise")
            override = Override(file, _score(score, max_scores[key[1]]), reason)
            if bool(file) == bool(score):
                raise ValueError("give either a file or a score")
            if overrides.setdefault(key, override) != override:
                raise ValueError(f"an earlier line decides {key[1]} for {key[0]} too; keep only one")
        except ValueError as error:
            raise UsageError(f"{path}, line {row.line}: {error}. Fix the line and run the command again.") from None
    return overrides


def bind(history: History, override: Override | None) -> None:
    """Note which attempts a new or edited decision was made about."""
    decision = fingerprint(override) if override else ""
    if decision != history.decision:
        history.decision, history.decided_after = decision, len(history.attempts)


def _is_header(cells: list[str]) -> bool:
    return all({fold(cell) for cell in cells} & set(HEADINGS[name]) for name in ("student", "exercise"))


def _column(table: Table, names: tuple[str, ...]) -> list[str]:
    return table.cells(next((name for name in names if table.position(name) is not None), names[0]))


def _spellings(ids: Collection[str]) -> dict[str, list[str]]:
    """Staff type another case, and Excel drops an id's leading zeros."""
    found: dict[str, list[str]] = {}
    for id in ids:
        found.setdefault(fold(id).lstrip("0"), []).append(id)
    return found


def _known(typed: str, spellings: dict[str, list[str]], noun: str) -> str:
    fits = spellings.get(fold(typed).lstrip("0"), []) if typed else []
    if typed in fits or len(fits) == 1:
        return typed if typed in fits else fits[0]
    if fits:
        raise ValueError(f"the {noun} {typed!r} could be {' or '.join(fits)}")
    suggestion = did_you_mean(typed, [id for ids in spellings.values() for id in ids])
    raise ValueError(f"this batch has no {noun} {typed!r}.{suggestion} Use the id that grades.csv shows")


def _score(text: str, most: int) -> float | None:
    if not text:
        return None
    if not 0 <= (score := parse_number(text)) <= most:
        raise ValueError(f"the score {text} is not between 0 and {most}")
    return int(score) if score.is_integer() else score
