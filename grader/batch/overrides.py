"""overrides.csv: the staff's decisions."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from grader.batch.directory import exercise_directory
from grader.batch.loading import Batch
from grader.batch.people import People, Target
from grader.batch.records import History
from grader.batch.staff_files import StaffFile, is_lost
from grader.batch.store import OVERRIDES
from grader.errors import UsageError
from grader.intake.names import listed
from grader.points import as_points
from grader.spreadsheet import parse_number
from grader.storage import fingerprint

FILE = StaffFile(
    OVERRIDES,
    {
        "student": ("student id", "id"),
        "exercise": ("exercise id",),
        "file": ("chosen file",),
        "score": ("points",),
        "reason": ("note",),
    },
    required=("student", "exercise"),
)


class Override(NamedTuple):
    file: str
    score: float | None
    reason: str


Overrides = dict[tuple[str, str], Override]  # by student and exercise


class Decisions(NamedTuple):
    overrides: Overrides
    doubts: dict[tuple[str, str], str]  # why a decision cannot be relied on, by student and exercise
    notes: list[str]


def read_decisions(batch: Batch, people: People, max_scores: Mapping[str, float]) -> Decisions:
    path = batch.store.folder / OVERRIDES
    # The decisions on a dropped exercise wait until it counts again.
    max_scores = dict.fromkeys([*batch.term.exercises, *batch.term.dropped], math.inf) | dict(max_scores)
    if is_lost(path):
        _refuse_if_decisions_are_lost(batch, path)
    decisions = Decisions({} if is_lost(path) else _read(path, people, max_scores), {}, [])
    for copy in FILE.copies_in(batch.store):
        try:
            others = _read(copy, people, max_scores)
        except UsageError:
            decisions.notes.append(f"{copy.name} cannot be read. Copy any decisions in it to {OVERRIDES}.")
            continue
        for key in (key for key, override in others.items() if decisions.overrides.get(key) != override):
            advice = f"put the right one in {OVERRIDES}, and delete that copy"
            decisions.doubts[key] = f"{copy.name} holds another decision; {advice}"
    return decisions


def decision_of(override: Override | None) -> str:
    return fingerprint(override) if override else ""


def bind(history: History, override: Override | None, attempts: int, group: str) -> bool:
    """Record what a new or edited decision was made about. Returns whether one has been withdrawn."""
    if (decision := decision_of(override)) == history.decision:
        return False
    history.decision, history.decided_on = decision, history.checked
    history.decided_after, history.decided_in = attempts, group
    if override and history.checked and (override.score or 0) > history.checked.max_score:
        history.decided_on = None  # such a score can only be meant for the exercise's new maximum
    return override is None


def _read(path: Path, people: People, max_scores: Mapping[str, float]) -> Overrides:
    """A decision that cannot be applied is an error: none is ever passed over."""
    exercises = exercise_directory(max_scores)
    decided: dict[tuple[Target, str], Override] = {}
    for line in FILE.read(path):
        with line.checked() as cells:
            target, exercise = people.find(cells["student"]), exercises.find(cells["exercise"])
            override = Override(cells["file"], _score(cells["score"], max_scores[exercise]), cells["reason"])
            if bool(cells["file"]) == bool(cells["score"]):
                raise ValueError("give either a file or a score")
            if decided.setdefault((target, exercise), override) != override:
                raise ValueError(f"an earlier line decides {exercise} for {target.id} too; keep only one")
    # A member's own line replaces their group's.
    in_order = sorted(decided.items(), key=lambda item: not item[0][0].is_group)
    return {(id, exercise): override for (target, exercise), override in in_order for id in people.ids_of(target)}


def _refuse_if_decisions_are_lost(batch: Batch, path: Path) -> None:
    decided = [f"{id} for {one.id}" for one in batch.students.values() for id, h in one.entries.items() if h.decision]
    if decided:
        copy = batch.store.last_copy(OVERRIDES)
        fallback = f"copy {copy} to that name" if copy.exists() else "write it again from the notes in grades.csv"
        raise UsageError(
            f"{path} is missing or empty, but it decided {listed(decided)}. Nothing was changed. Restore it from the "
            f"original folder or a backup, or {fallback}. To withdraw every decision, write only the headings in it: "
            f"{','.join(FILE.headings)}"
        )


def _score(text: str, max_score: float) -> float | None:
    if not text:
        return None
    if text.startswith(("+", "-")):
        raise ValueError(
            f"the score {text} has a sign, but an override replaces the score; "
            "write the whole new score, or add the points in marks.csv"
        )
    if not 0 <= (score := parse_number(text)) <= max_score:
        raise ValueError(f"the score {text} is not between 0 and {max_score:g}")
    return as_points(score)
