"""The judge as a plain child process. It confines nothing. On Linux it gives the same verdicts as Docker."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.inside.settings import starting_environment
from grader.sandbox import packages
from grader.sandbox.sandbox import Sandbox, judge_command
from grader.wording import Announce


def _is_portable() -> bool:
    """Whether the judge must do without fork and /proc, as on macOS and Windows."""
    linux = hasattr(os, "fork") and os.path.exists(f"/proc/self/task/{os.getpid()}/children")
    return not linux or bool(os.environ.get("GRADE_PORTABLE"))


class LocalSandbox(Sandbox):
    kind = "local"

    def __init__(self, announce: Announce, user: int | None = None) -> None:
        """A `user` is only for root in a throwaway container: the judge then empties /tmp and /dev/shm."""
        super().__init__()
        self._announce = announce
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the judge
        # Short paths on Linux, because a socket's may be only 107 bytes long.
        if user is not None:
            arguments = ["/run", str(user)]
        else:
            arguments = [tempfile.gettempdir(), "portable"] if _is_portable() else ["/tmp"]
        python = getattr(sys, "_base_executable", sys.executable)  # outside the grader's own virtual environment
        self._judge = subprocess.Popen(
            judge_command(python, str(Path(__file__).parents[2]), *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            cwd=arguments[0],
            env=starting_environment(),
            # Ctrl-C must not stop it from cleaning up.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._judge.stdin and self._judge.stdout
        self._input, self._output = self._judge.stdin, self._judge.stdout

    def package_folder(self, requirements: str) -> str:
        return str(packages.installed(requirements, self._announce))

    def hang_up(self) -> None:
        with suppress(OSError):
            self._input.close()
        self._output.close()

    def close(self) -> None:
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self._judge.wait(10)
        self._judge.kill()
        self._judge.wait()
        self._errors.close()

    def _write(self, data: bytes) -> None:
        self._input.write(data)
        self._input.flush()

    def _read(self) -> bytes:
        return self._output.readline()

    def _error_output(self) -> str:
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")
