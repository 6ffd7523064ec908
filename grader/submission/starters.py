"""Handing a course's starter files to a workspace, and bringing them up to date. No edit is ever lost."""

import os
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import count
from pathlib import Path

from grader.course.exercise import MANIFEST, Exercise
from grader.errors import UsageError
from grader.storage import write_atomically, write_tree
from grader.submission import workspace as workspaces
from grader.submission.files import same_text
from grader.submission.search import file_in
from grader.submission.workspace import Workspace

# Batch intake skips hidden folders, and nothing takes a .bak file for Python.
EARLIER = ".earlier"


class Handout(Enum):
    """What became of one starter file."""

    ADDED = auto()
    UPDATED = auto()
    CURRENT = auto()
    EDITED = auto()
    EDITED_AND_OUTDATED = auto()


def hand_out(folder: Path, exercises: Sequence[Exercise], claim: bool) -> dict[Path, Handout]:
    for exercise in exercises:
        _refuse_course(folder, exercise)
    workspace = workspaces.claim(folder) if claim else workspaces.claimed(folder)
    return {path: handout for exercise in exercises for path, handout in _hand_out(folder, exercise, workspace)}


def restore_stub(workspace: Workspace, exercise: Exercise) -> tuple[Path, Path | None]:
    """Returns the answer's path, and that of the copy of the work, if there was any. For a project they are folders."""
    _refuse_course(workspace.folder, exercise)
    folder, stub = workspace.folder / exercise.id, exercise.stub_files
    paths = {name: file_in(folder, name) or folder / name for name in stub}
    for path in (*paths.values(), folder / EARLIER):
        if link := _link_on_the_way(path, workspace.folder):
            raise UsageError(f"{link} is a link, so nothing was reset. Put a copy in its place and try again.")
    work = {name: path.read_bytes() for name, path in paths.items() if path.exists()}
    is_project, answer, copy = exercise.manifest.is_project, paths[exercise.manifest.file], None
    if any(content != stub[name] for name, content in work.items()):
        copy = _keep_project(folder, work) if is_project else keep_copy(folder, answer.name, *work.values())
    for name, content in stub.items():
        write_atomically(paths[name], content)
        write_atomically(_as_given(workspace, exercise, name), content)
    return folder if is_project else answer, copy


def keep_copy(folder: Path, name: str, content: bytes) -> Path:
    """`folder` is the exercise's. An earlier copy is never replaced."""
    copy = _first_unused(folder / EARLIER / f"{Path(name).stem}.{number}.bak" for number in count(1))
    write_atomically(copy, content)
    return copy


def _keep_project(folder: Path, files: dict[str, bytes]) -> Path:
    copy = _first_unused(folder / EARLIER / str(number) for number in count(1))
    write_tree(copy, files)
    return copy


def _first_unused(paths: Iterator[Path]) -> Path:
    return next(path for path in paths if not os.path.lexists(path))


def _hand_out(folder: Path, exercise: Exercise, workspace: Workspace | None) -> Iterator[tuple[Path, Handout]]:
    for name, content in exercise.starter_files.items():
        path = file_in(folder / exercise.id, name) or folder / exercise.id / name
        record = _as_given(workspace, exercise, name) if workspace else None
        given = record.read_bytes() if record and record.is_file() else None
        present = path.read_bytes() if path.is_file() else None
        if not os.path.lexists(path):
            handout = Handout.ADDED
        elif present == content:
            handout = Handout.CURRENT
        elif workspace and _is_copy(present, given) and not _link_on_the_way(path, folder):
            handout = Handout.CURRENT if given == content else Handout.UPDATED
        else:
            handout = Handout.EDITED if given in (None, content) else Handout.EDITED_AND_OUTDATED
        if handout in (Handout.ADDED, Handout.UPDATED):
            write_atomically(path, content)
        if record and handout is not Handout.EDITED_AND_OUTDATED:
            write_atomically(record, content)
        yield path, handout


def _as_given(workspace: Workspace, exercise: Exercise, name: str) -> Path:
    """A starter file as it was handed out, which tells the student's edits from the course's."""
    return workspace.state / "given" / exercise.id / name


def _is_copy(present: bytes | None, given: bytes | None) -> bool:
    return present is not None and given is not None and same_text(present, given)


def _link_on_the_way(path: Path, workspace: Path) -> Path | None:
    """The first link or junction between the workspace's folder and the file."""
    inner, root = path.relative_to(workspace), workspace.resolve()
    steps = (*reversed(inner.parents), inner)
    return next((workspace / step for step in steps if Path(os.path.realpath(root / step)) != root / step), None)


def _refuse_course(folder: Path, exercise: Exercise) -> None:
    if folder.resolve().is_relative_to(exercise.folder.parent) or (folder / exercise.id / MANIFEST).exists():
        raise UsageError(f"{folder.resolve()} is part of a course, not your work. Go to another folder and try again.")
