"""A program for systems without fork or /proc: a new process for each call, on the real clock.

It limits time and output, but not CPU, memory or processes, so it is only for a student's own work.
"""

import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from grader.inside.judge.clock import Clock
from grader.inside.judge.program import HostGone, Language, Program
from grader.inside.judge.reactor import Reactor
from grader.inside.judge.real_clock import RealClock
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.resources import Resources
from grader.inside.protocol.host import CallLimits, Load

GRACE_SECONDS = 0.3
KILL_SECONDS = 10
_host_gone = threading.Event()


def host_lines() -> Iterator[bytes]:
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
    def __init__(self, language: Language, load: Load, resources: Resources) -> None:
        super().__init__(language, load, resources, "This system cannot simulate time")

    def new_clock(self) -> Clock:
        return RealClock()

    def start(self, reactor: Reactor, record: Record, limits: CallLimits, on_exit: Callable[[int], None]) -> None:
        self._record, self._on_exit = record, on_exit
        self._pids: list[int] = []
        self._killed = False
        path = self._resources.path(f"output-{os.urandom(4).hex()}")
        with open(path, "ab") as output:
            self._caller = subprocess.Popen(
                self._language.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=self._folder,
                env=self._language.environment(self._settings),
                start_new_session=True,
            )
        self._output = open(path, "rb", buffering=0)  # noqa: SIM115 - it lasts as long as the call

    def joined(self, pid: int) -> None:
        self._pids.append(pid)

    def check_limits(self) -> None:
        if _host_gone.is_set():
            raise HostGone
        self._record.printed(self._output.read())
        if not self._killed and (status := self._caller.poll()) is not None:
            if not self._pids:  # none of the student's code has run, so this is our failure
                raise RuntimeError(f"The call could not start: {self._record.output.decode(errors='replace')}")
            self._on_exit(status)

    def children(self) -> list[int]:
        return []  # the caller's own count takes the place of this

    def stop_listening(self) -> None:
        with suppress(CallOver):
            self._record.printed(self._output.read())

    def kill(self) -> None:
        if not self._killed:
            self._killed = True
            (_kill_tree if sys.platform == "win32" else _kill_group)(self._caller)
            self._caller.kill()
            with suppress(subprocess.TimeoutExpired):
                self._caller.wait(KILL_SECONDS)

    def remove_new_files(self) -> None:
        self._output.close()
        super().remove_new_files()


def _kill_tree(caller: "subprocess.Popen[bytes]") -> None:
    """If this fails, the caller is killed anyway, and its children end when they lose the judge."""
    taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
    with suppress(OSError, subprocess.TimeoutExpired):
        silence = subprocess.DEVNULL
        subprocess.run(
            [taskkill, "/F", "/T", "/PID", str(caller.pid)], stdout=silence, stderr=silence, timeout=KILL_SECONDS
        )


def _kill_group(caller: "subprocess.Popen[bytes]") -> None:
    # A helper process may outlive SIGTERM just long enough to remove its semaphores.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(caller.pid, signal.SIGTERM)
        give_up = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < give_up:
            time.sleep(0.005)
            caller.poll()
            os.killpg(caller.pid, 0)
        os.killpg(caller.pid, signal.SIGKILL)
