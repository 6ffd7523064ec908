"""Hints, given one at a time. The first is for what the last grading found."""

from typing import NamedTuple

from msgspec.structs import replace

from grader.course.exercise import Exercise
from grader.submission.progress import Progress, save_progress
from grader.submission.workspace import Workspace
from grader.wording import Announce


class Hints(NamedTuple):
    texts: list[str]  # none before a grading has found a mistake
    seen: int

    @property
    def left(self) -> int:
        return len(self.texts) - self.seen


def hints_for(exercise: Exercise, progress: Progress) -> Hints:
    if not progress.last or not progress.last.findings:
        return Hints([], 0)
    texts = list(dict.fromkeys(filter(None, [progress.last.findings[0].hint, *exercise.manifest.further_hints])))
    return Hints(texts, min(len(texts), max(0, progress.hints_seen)))


def reveal_hint(workspace: Workspace, exercise: Exercise, progress: Progress, announce: Announce) -> Hints:
    """One more counts as seen, if any is left."""
    hints = hints_for(exercise, progress)
    if not hints.left:
        return hints
    save_progress(workspace, exercise, replace(progress, hints_seen=hints.seen + 1), announce)
    return hints._replace(seen=hints.seen + 1)
