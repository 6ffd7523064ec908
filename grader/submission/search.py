"""Finding a student's workspace and answer on disk."""

import os
from pathlib import Path

from grader.course.exercise import LESSON, MANIFEST, Exercise
from grader.errors import UsageError
from grader.submission.workspace import Workspace, enclosing_workspace, moved, own_workspace_around

DEFAULT_WORKSPACE = "work"


def workspace_near(path: Path | None = None) -> Workspace | None:
    """This user's workspace at the path, or else at the current folder."""
    found = (own_workspace_around(place) for place in _places(path))
    return next(filter(None, found), None)


def moved_workspace_near(path: Path | None = None) -> Workspace | None:
    found = (moved(folder) for place in _places(path) if (folder := enclosing_workspace(place)))
    return next(filter(None, found), None)


def unclaimed_workspace() -> Path | None:
    """A copy or a clone of a workspace, at the current folder. A clone has the lessons, but not the marker."""
    here = Path.cwd()
    is_clone = any(not lesson.with_name(MANIFEST).exists() for lesson in here.glob(f"*/{LESSON}"))
    return enclosing_workspace(here) or (here if is_clone else None)


def default_workspace() -> Path:
    if own := own_workspace_around(Path.cwd()):
        return own.folder
    # Only the user can say that its code may run without Docker.
    if not workspace_near() and (folder := unclaimed_workspace()):
        raise UsageError(
            f"{folder} has exercises already. If the work in it is yours, run `grade init {os.path.relpath(folder)}`. "
            f"For a new workspace beside it, run `grade init {DEFAULT_WORKSPACE}`."
        )
    return Path(DEFAULT_WORKSPACE)


def file_in(folder: Path, name: str) -> Path | None:
    """Case is ignored, as it is on macOS and Windows."""
    first, _, rest = name.partition("/")
    alike = [each for each in os.listdir(folder) if each.lower() == first.lower()] if folder.is_dir() else []
    paths = (folder / each for each in sorted(alike, key=lambda each: each != first))
    found = (file_in(path, rest) if rest else path for path in paths)
    return next((path for path in found if path and path.is_file()), None)


def project_around(path: Path, exercise: Exercise) -> Path | None:
    """The project's folder, if the path lies in a folder of the stub or right beside its files."""
    tops = {name.partition("/")[0].lower() for name in exercise.stub_files}
    path = Path(os.path.abspath(path))
    for inner in (path, *path.parents) if exercise.manifest.is_project else ():
        fits = inner.name.lower() in tops or (inner == path and path.is_file())
        if fits and file_in(inner.parent, exercise.manifest.file):
            return inner.parent
    return None


def answer_in(folder: Path, exercise: Exercise) -> Path | None:
    """In the exercise's own folder, a workspace, or a folder that holds ./work."""
    for place in (folder / exercise.id, folder, folder / DEFAULT_WORKSPACE / exercise.id):
        if found := file_in(place, exercise.manifest.file):
            return found
    return None


def answer_near(folder: Path, exercise: Exercise) -> Path | None:
    """From the current folder. A course's own stub is never the student's copy."""
    workspace = enclosing_workspace(folder)
    # In another exercise's folder, a file of this name is more likely a part of that exercise.
    in_another = folder.name != exercise.id and (exercise.folder.parent / folder.name / MANIFEST).exists()
    around = project_around(folder, exercise)
    for place in filter(None, (workspace, folder, around) if in_another else (folder, around, workspace)):
        found = answer_in(place, exercise)
        if found and not (found.parents[exercise.manifest.file.count("/")] / MANIFEST).exists():
            return found
    return None


def _places(path: Path | None) -> list[Path]:
    return [place.resolve() for start in (path, Path.cwd()) if start for place in (start, start / DEFAULT_WORKSPACE)]
