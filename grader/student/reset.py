"""Starting an exercise again."""

from pathlib import Path

from grader.course.exercise import Exercise
from grader.submission.progress import Progress, read_progress, save_progress
from grader.submission.starters import restore_stub
from grader.submission.workspace import Workspace
from grader.wording import Announce


def reset(workspace: Workspace, exercise: Exercise, announce: Announce) -> tuple[Path, Path | None]:
    """Of the progress, only the best score stays. Returns what `restore_stub` does."""
    best = read_progress(workspace, exercise, announce).best
    paths = restore_stub(workspace, exercise)
    save_progress(workspace, exercise, Progress(best=best), announce)
    return paths
