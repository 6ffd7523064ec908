"""A test acts on what the submission returns. So it may not start programs or leave its folder, even by mistake."""

import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.course.exercise import SECRET_SUITE
from grader.grading.hosting.loop import current_loop
from grader.grading.ordinary.peer import HostPeer

_PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.startfile"}
_CHANGES = {"os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.chown", "os.truncate", "os.utime", "shutil.rmtree"}
_CHANGES_OF_TWO = {"os.rename", "os.link", "os.symlink"}
_EVENTS = {"open", "pickle.find_class", "socket.connect", "os.putenv", "os.unsetenv"}
_EVENTS |= _PROGRAMS | _CHANGES | _CHANGES_OF_TWO
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class _Guard:
    def __init__(self, peer: HostPeer, root: str, exercise_folder: Path) -> None:
        self._peer, self._root = peer, root
        libraries = [sys.prefix, sys.base_prefix, site.getusersitepackages(), Path(__file__).parents[2], "/usr/share"]
        self._readable = [root, *(os.path.realpath(str(path)) for path in (exercise_folder, *libraries, os.devnull))]

    def check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _PROGRAMS or event == "socket.connect":
            self._peer.refuse("A test cannot start a program or open a connection, since it runs outside the sandbox.")
        elif event == "pickle.find_class":
            raise PermissionError("A test cannot unpickle objects, since the submission may have written them.")
        elif event.endswith("env"):
            name, *value = map(os.fsdecode, arguments)
            if not name.startswith("PYTEST_"):
                self._peer.surroundings.pending.append(("environ", name, value[0] if value else None))
        else:
            reads = event == "open" and not arguments[2] & _WRITING
            for path in arguments[: 1 + (event in _CHANGES_OF_TWO)]:
                if not isinstance(path, int) and not self._may_use(os.path.realpath(os.fsdecode(path)), reads):
                    raise PermissionError(f"A test cannot use {os.fsdecode(path)[:100]}, which is outside its folder.")

    def _may_use(self, path: str, reads: bool) -> bool:
        folders = self._readable if reads else [self._root, os.devnull]
        is_secret = os.path.basename(path).casefold().startswith(SECRET_SUITE.removesuffix(".py"))
        return any(f"{path}{os.sep}".startswith(f"{folder}{os.sep}") for folder in folders) and not (
            is_secret and self._peer.conversation.transcript is None
        )


_guards: list[_Guard] = []
_is_installed = False


@contextmanager
def guarding(peer: HostPeer, root: str, exercise_folder: Path) -> Iterator[None]:
    global _is_installed
    if not _is_installed:  # an audit hook cannot be removed
        _is_installed = True
        sys.addaudithook(_audit)
    _guards.append(_Guard(peer, root, exercise_folder))
    try:
        yield
    finally:
        _guards.pop()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if _guards and event in _EVENTS and current_loop():
        _guards[-1].check(event, arguments)
