"""The judge as a plain child process. It gives the same verdicts as Docker, but confines nothing."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from grader.errors import SandboxUnavailable
from grader.sandbox import packages
from grader.sandbox.sandbox import SILENCE_SECONDS, Sandbox, judge_command


def require_local_support() -> None:
    if sys.platform != "linux":
        raise SandboxUnavailable(
            "The local sandbox needs Linux. Start Docker Desktop, or on Windows run `grade` inside WSL 2."
        )


class LocalSandbox(Sandbox):
    kind = "local"

    def __init__(self, progress: Callable[[str], None], user: int | None = None) -> None:
        """A `user` is only for root in a throwaway container: the judge then empties /tmp and /dev/shm."""
        super().__init__()
        require_local_support()
        self._progress = progress
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(SILENCE_SECONDS)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the judge
        # Short paths, because a socket's may be only 107 bytes long.
        arguments = ["/tmp"] if user is None else ["/run", str(user)]
        with theirs:
            self._judge = subprocess.Popen(
                judge_command(os.path.realpath(sys.executable), str(Path(__file__).parents[2]), *arguments),
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=self._errors,
                cwd="/",
                env={name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"},
                start_new_session=True,  # Ctrl-C must not stop it from cleaning up
            )

    def package_folder(self, requirements: str) -> str:
        return str(packages.installed(requirements, self._progress))

    def hang_up(self) -> None:
        self._socket.close()

    def close(self) -> None:
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self._judge.wait(10)
        self._judge.kill()
        self._judge.wait()
        self._errors.close()

    def _write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def _read(self) -> bytes:
        return self._socket.recv(2**20)

    def _last_words(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")
