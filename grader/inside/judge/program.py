"""A submission that is ready to be called: its files, its nursery, and the end of all its processes."""

import binascii
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from grader.inside.judge import procfs
from grader.inside.judge.premises import Premises, empty
from grader.inside.settings import Settings

_BOOT = os.path.join(os.path.dirname(os.path.dirname(__file__)), "boot")
_NURSERY = "import sys; from grader.inside.runtime.nursery import serve; serve(sys.argv[1:])"


class Program:
    def __init__(self, load: dict[str, Any], premises: Premises) -> None:
        self._premises = premises
        self.real_time: bool = load["real_time"]
        self._folder = premises.path("code")
        self._exit_due = False
        self._write(load["own_files"] | load["provided_files"])
        settings = Settings(
            control_socket=premises.path("control"),
            clock_page=premises.path("clock"),
            code_folder=self._folder,
            own_files=list(load["own_files"]),
            package_folder=load["package_folder"],
            packages=load["packages"],
            work_functions=load["work_functions"],
            semaphore_prefix=premises.name,
            user=premises.user,
            real_time=self.real_time,
        )
        self.nursery, theirs = socket.socketpair()
        self.output, printed = os.pipe()
        os.set_blocking(self.output, False)
        self._nursery_pid = os.posix_spawn(
            sys.executable,
            [sys.executable, "-s", "-P", "-c", _NURSERY, *load["preload"]],
            self._environment() | settings.to_environment(),
            file_actions=[
                (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0),
                (os.POSIX_SPAWN_DUP2, printed, 1),
                (os.POSIX_SPAWN_DUP2, printed, 2),
            ],
        )
        theirs.close()
        os.close(printed)
        self._hear_from_nursery()  # its start is the grader's time, and its failure the grader's
        self.read_output()

    def start_call(self) -> None:
        self.nursery.send(b"!")
        self._exit_due = True

    def exit_status(self) -> int:
        self._exit_due = False
        return int(self._hear_from_nursery())

    def children(self) -> int:
        return max(0, len(procfs.descendants()) - 2)  # less the nursery and the caller

    def end_call(self) -> None:
        kill_descendants(self._premises.user, spare=self._nursery_pid)
        if self._exit_due:
            self.exit_status()
        while self.read_output():
            pass
        self._premises.tidy()

    def read_output(self) -> bytes:
        try:
            return os.read(self.output, 65536)
        except BlockingIOError:
            return b""

    def without_paths(self, text: str) -> str:
        return text.replace(self._folder + os.sep, "")

    def close(self) -> None:
        kill_descendants(self._premises.user)
        self.nursery.close()
        os.close(self.output)
        empty(self._folder)

    def _hear_from_nursery(self) -> bytes:
        if not (line := self.nursery.recv(32)):
            raise RuntimeError(f"the nursery ended: {self.read_output().decode(errors='replace')}")
        return line

    def _write(self, files: dict[str, str]) -> None:
        for name, content in files.items():
            path = os.path.normpath(os.path.join(self._folder, name))
            if not path.startswith(self._folder + os.sep):
                raise ValueError(f"{name!r} leaves the submission's folder")
            # A name that no file system takes, or that clashes with another, could not be imported anyway.
            with suppress(NotADirectoryError, FileExistsError, IsADirectoryError):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                if all(len(os.fsencode(part)) < 256 for part in name.split("/")):
                    with open(path, "wb") as file:
                        file.write(binascii.a2b_base64(content))

    def _environment(self) -> dict[str, str]:
        """Built from nothing, so that no verdict and no secret comes from the machine."""
        return {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]),
            "HOME": self._premises.scratch,
            "TMPDIR": self._premises.scratch,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "MALLOC_ARENA_MAX": "2",
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": _BOOT,
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
        } | {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}


def kill_descendants(user: int | None, spare: int | None = None) -> None:
    if user:
        # One call reaches all of that user's processes at once, so none can outrun it by forking.
        # Our real uid is meanwhile a third one: not root, which would reach the nursery, and not theirs.
        os.setresuid(user + 1, user, 0)
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        os.setresuid(0, 0, 0)
    while others := [process for process in procfs.descendants() if process != spare]:
        for process in others:
            for kill in (os.kill, os.killpg):
                with suppress(ProcessLookupError):
                    kill(process, signal.SIGKILL)
        time.sleep(0.0002)
        for process in others:
            with suppress(ChildProcessError):
                os.waitpid(process, os.WNOHANG)
