"""A program for systems without fork or /proc: a new interpreter for each call, on the real clock.

It limits time and output, but not CPU, memory or processes, so it is only for a student's own work.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from grader.inside.judge.premises import Premises
from grader.inside.judge.program import HostGone, Program
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.switchboard import Switchboard

GRACE_SECONDS = 0.3
_START = "import sys; from grader.inside.runtime.spawned import main; main(sys.argv[1:])"
_host_gone = threading.Event()


def host_messages() -> Iterator[bytes]:
    """A thread reads them, since Windows cannot wait on a pipe along with sockets."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        _host_gone.set()
        lines.put(b"")

    threading.Thread(target=read, daemon=True).start()
    return iter(lines.get, b"")


class SpawnedProgram(Program):
    def __init__(self, load: dict[str, Any], premises: Premises) -> None:
        super().__init__(load | {"real_time": True}, premises)

    def start_call(self, switchboard: Switchboard, record: Record, limits: dict[str, Any]) -> None:
        self._record, path = record, self._premises.path(f"output-{os.urandom(4).hex()}")
        with open(path, "ab") as output:
            self._caller = subprocess.Popen(
                [sys.executable, "-s", "-P", "-c", _START, *self._load["preload"]],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self._folder,
                env=self._environment(),
                start_new_session=True,
            )
        self._output = open(path, "rb", buffering=0)  # noqa: SIM115 - it lasts as long as the call

    def check_on_call(self) -> None:
        if _host_gone.is_set():
            raise HostGone
        self._record.printed(self._output.read())
        if (status := self._caller.poll()) is not None:
            raise CallOver("exited", str(status))

    def stop_listening(self) -> int:
        with suppress(CallOver):
            self._record.printed(self._output.read())
        return 0

    def end_call(self) -> None:
        self._output.close()
        if sys.platform == "win32":
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(self._caller.pid)], capture_output=True)
        else:
            # multiprocessing's resource tracker outlives SIGTERM just long enough to remove its semaphores.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._caller.pid, signal.SIGTERM)
                give_up = time.monotonic() + GRACE_SECONDS
                while time.monotonic() < give_up:
                    time.sleep(0.005)
                    self._caller.poll()
                    os.killpg(self._caller.pid, 0)
                os.killpg(self._caller.pid, signal.SIGKILL)
        self._caller.wait()
