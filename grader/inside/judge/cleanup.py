"""Removing what a call leaves behind, which would take the next call's room or carry data to it."""

import os
from collections.abc import Collection
from contextlib import suppress

IPC_RMID = 0


def empty(folder: str, prefix: str | tuple[str, ...] = "", keep: Collection[str] = ()) -> None:
    """Inner folders are first moved to the top, since they may lie deeper than a path or a recursion can go."""
    chosen = [entry for entry in _entries(folder) if entry.name.startswith(prefix) and entry.name not in keep]
    folders = [entry.path for entry in chosen if not _unlink(entry)]
    while folders:
        path = folders.pop()
        for entry in _entries(path):
            if not _unlink(entry):
                with suppress(OSError):
                    os.rename(entry.path, moved := os.path.join(folder, os.urandom(8).hex()))
                    folders.append(moved)
        with suppress(OSError):
            os.rmdir(path)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _unlink(entry: os.DirEntry[str]) -> bool:
    """Returns False for a folder."""
    if entry.is_dir(follow_symlinks=False):
        return False
    with suppress(OSError):
        os.unlink(entry.path)
    return True


def remove_system_v_objects(user: int) -> None:
    """Only the user who made one may remove it."""
    for kind in ("shm", "msg", "sem"):
        with suppress(FileNotFoundError), open(f"/proc/sysvipc/{kind}", "rb") as table:
            for row in table.readlines()[1:]:
                import ctypes

                os.seteuid(user)
                # `semctl` takes its command third, and the others second, with a null pointer third.
                getattr(ctypes.pythonapi, f"{kind}ctl")(int(row.split()[1]), IPC_RMID, IPC_RMID, None)
                os.seteuid(0)
