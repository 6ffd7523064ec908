"""Workspaces, and the record of which ones are this user's own.

The record lies outside the workspace, so that no folder can declare itself trusted. A token in both
ties it to this one workspace, and not to whatever is later put at the same path.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.storage import content_hash, write_atomically
from grader.user_folders import state_folder

MARKER = ".grade-workspace"
_TOKEN_BYTES = 16
_LAST_PATH = "path"


class Workspace(NamedTuple):
    """A workspace that belongs to this user."""

    folder: Path  # resolved
    state: Path  # what is remembered about it, in the user's state folder


def claim(folder: Path) -> Workspace:
    """A workspace that has moved keeps its token, and so its state. A copy gets a new one."""
    folder = folder.resolve()
    token = _token_in(folder) if claimed(folder) or moved(folder) else os.urandom(_TOKEN_BYTES).hex().encode()
    write_atomically(folder / MARKER, token)
    write_atomically(_record_of(folder), token)
    write_atomically(_state_of(token) / _LAST_PATH, os.fsencode(folder))
    return Workspace(folder, _state_of(token))


def claimed(folder: Path) -> Workspace | None:
    folder = folder.resolve()
    with suppress(OSError):
        token = _record_of(folder).read_bytes()
        if token and _token_in(folder) == token:
            return Workspace(folder, _state_of(token))
    return None


def moved(folder: Path) -> Workspace | None:
    """The workspace whose token it holds, if that is no longer where it was. Only `claim` makes it own work."""
    with suppress(OSError):
        token = _token_in(folder)
        last_path = Path(os.fsdecode((_state_of(token) / _LAST_PATH).read_bytes()))
        if _token_in(last_path) != token:
            return Workspace(folder.resolve(), _state_of(token))
    return None


def enclosing_workspace(folder: Path) -> Path | None:
    """The workspace around the folder, whoever it belongs to."""
    return next((parent for parent in (folder, *folder.parents) if os.path.isfile(parent / MARKER)), None)


def own_workspace_around(path: Path) -> Workspace | None:
    path = path.resolve()
    return next(filter(None, map(claimed, (path, *path.parents))), None)


def is_own_work(path: Path) -> bool:
    """A repository cloned into a workspace is still somebody else's code."""
    path = path.resolve()
    for folder in (path, *path.parents):
        if claimed(folder):
            return True
        if os.path.lexists(folder / ".git") or os.path.lexists(folder / MARKER):
            return False
    return False


def _token_in(folder: Path) -> bytes:
    if not os.path.isfile(folder / MARKER):
        return b""
    with (folder / MARKER).open("rb") as file:
        return file.read(2 * _TOKEN_BYTES + 1)


def _record_of(folder: Path) -> Path:
    return state_folder() / "workspaces" / content_hash({"path": os.fsencode(folder)})[:32]


def _state_of(token: bytes) -> Path:
    # Hashed, since a marker's content must never be read as a path.
    return state_folder() / "by-token" / content_hash({"token": token})[:32]
