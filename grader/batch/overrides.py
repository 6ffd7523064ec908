"""overrides.csv: the staff's decisions."""

import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.batch.loading import Batch
from grader.batch.records import History, Student
from grader.batch.store import OVERRIDES, Store, is_sync_copy
from grader.errors import UsageError
from grader.intake.names import listed
from grader.spreadsheet import Table, excel_csv, fold, parse_number, read_table, unguard
from grader.storage import fingerprint, write_atomically
from grader.suggestions import did_you_mean

HEADINGS = {
    "student": ("student", "student_id", "student id", "id"),
    "exercise": ("exercise", "exercise_id", "exercise id"),
    "file": ("file", "chosen file", "chosen_file"),
    "score": ("score", "points"),
    "reason": ("reason", "note"),
}


class Override(NamedTuple):
    file: str
    score: float | None
    reason: str


Overrides = dict[tuple[str, str], Override]  # by student and exercise


class Decisions(NamedTuple):
    overrides: Overrides
    doubts: dict[tuple[str, str], str]  # why a decision cannot be relied on, by student and exercise
    notes: list[str]


def read_decisions(batch: Batch, new_students: Collection[str], max_scores: Mapping[str, int]) -> Decisions:
    path, students = batch.store.folder / OVERRIDES, {*batch.students, *new_students}
    # The decisions on a dropped exercise wait until it counts again.
    max_scores = dict.fromkeys([*batch.term.exercises, *batch.term.dropped], sys.maxsize) | dict(max_scores)
    if _is_lost(path):
        _refuse_if_decisions_are_lost(batch, path)
    decisions = Decisions({} if _is_lost(path) else read_overrides(path, students, max_scores), {}, [])
    for copy in sorted(each for each in path.parent.iterdir() if is_sync_copy(each.name, OVERRIDES)):
        try:
            others = read_overrides(copy, students, max_scores)
        except UsageError:
            decisions.notes.append(f"{copy.name} cannot be read. Copy any decisions in it to {OVERRIDES}.")
            continue
        for key in (key for key, override in others.items() if decisions.overrides.get(key) != override):
            advice = f"put the right one in {OVERRIDES}, and delete that copy"
            decisions.doubts[key] = f"{copy.name} holds another decision; {advice}"
    return decisions


def keep_copy(store: Store) -> None:
    """The copy is what staff can restore if the file is lost."""
    if _is_lost(path := store.folder / OVERRIDES):
        write_atomically(path, excel_csv([list(HEADINGS)]))
    write_atomically(store.last_overrides, path.read_bytes())


def read_overrides(path: Path, students: Collection[str], max_scores: Mapping[str, int]) -> Overrides:
    """A decision that cannot be applied is an error: none is ever passed over."""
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


def bind(student: Student, overrides: Overrides, max_scores: Mapping[str, int]) -> list[str]:
    """Record what each new or edited decision was made about. Returns a note for each one that is withdrawn."""
    notes = []
    for exercise in max_scores:
        history, override = student.entries.setdefault(exercise, History()), overrides.get((student.id, exercise))
        decision = fingerprint(override) if override else ""
        if decision == history.decision:
            continue
        history.decision, history.decided_after, history.decided_on = decision, len(history.attempts), history.checked
        if override is None:
            notes.append(f"{OVERRIDES} no longer decides {exercise} for {student.id}, so the checks do.")
        elif history.checked and (override.score or 0) > history.checked.max_score:
            history.decided_on = None  # such a score can only be meant for the exercise's new maximum
    return notes


def _is_lost(path: Path) -> bool:
    return not path.exists() or not path.stat().st_size


def _refuse_if_decisions_are_lost(batch: Batch, path: Path) -> None:
    decided = [f"{id} for {one.id}" for one in batch.students.values() for id, h in one.entries.items() if h.decision]
    if decided:
        copy = batch.store.last_overrides
        fallback = f"copy {copy} to that name" if copy.exists() else "write it again from the notes in grades.csv"
        raise UsageError(
            f"{path} is missing or empty, but it decided {listed(decided)}. Nothing was changed. Restore it from the "
            f"original folder or a backup, or {fallback}. To withdraw every decision, write only the headings in it: "
            f"{','.join(HEADINGS)}"
        )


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


def _score(text: str, max_score: int) -> float | None:
    if not text:
        return None
    if text.startswith(("+", "-")):
        raise ValueError(f"the score {text} has a sign, but an override replaces the score; write the whole new score")
    if not 0 <= (score := parse_number(text)) <= max_score:
        raise ValueError(f"the score {text} is not between 0 and {max_score}")
    return int(score) if score.is_integer() else score
