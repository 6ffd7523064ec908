"""Workspaces, and the record of which ones are this user's own.

The record lies outside the workspace, so that no folder can vouch for itself. A token in both ties it
to this very workspace, and not to whatever is later put at the same path.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.storage import content_hash, write_atomically
from grader.user_folders import state_folder

MARKER = ".grade-workspace"


def add_starter_files(workspace: Path, exercises: Iterable[Exercise]) -> list[Path]:
    """Returns the files that were missing. Nothing is ever overwritten."""
    added = []
    for exercise in exercises:
        if workspace.resolve().is_relative_to(exercise.folder.parent):
            raise UsageError(
                f"{exercise.folder.parent} holds the course, not your work. Go to another folder and try again."
            )
        for name, content in exercise.starter_files.items():
            path = workspace / exercise.id / name
            if not os.path.lexists(path):
                write_atomically(path, content)
                added.append(path)
    return added


def claim(workspace: Path) -> None:
    if not _is_claimed(workspace.resolve()):
        token = os.urandom(16).hex().encode()
        write_atomically(workspace / MARKER, token)
        write_atomically(_record_of(workspace.resolve()), token)


def enclosing_workspace(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.isfile(parent / MARKER)), None)


def is_own_work(path: Path) -> bool:
    """A repository cloned into a workspace is still somebody else's code."""
    path = path.resolve()
    for folder in (path, *path.parents):
        if _is_claimed(folder):
            return True
        if os.path.lexists(folder / ".git") or os.path.lexists(folder / MARKER):
            return False
    return False


def _is_claimed(folder: Path) -> bool:
    with suppress(OSError):
        token = _record_of(folder).read_bytes()
        return (folder / MARKER).is_file() and (folder / MARKER).read_bytes() == token
    return False


def _record_of(folder: Path) -> Path:
    return state_folder() / "workspaces" / content_hash({"path": os.fsencode(folder)})[:32]
