"""A program whose calls are forked from a fork server, and watched through /proc."""

import json
import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from grader.inside.judge.clock import Clock
from grader.inside.judge.linux import procfs
from grader.inside.judge.linux.idleness import Idleness
from grader.inside.judge.linux.self_test import why_no_simulation
from grader.inside.judge.linux.usage import UsageLimits
from grader.inside.judge.program import HostGone, Language, Program
from grader.inside.judge.reactor import Reactor
from grader.inside.judge.real_clock import RealClock
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.resources import Resources
from grader.inside.judge.simulated_clock import SimulatedClock
from grader.inside.protocol.host import CallLimits, Load
from grader.inside.settings import CALL, COMPILE


class ForkedProgram(Program):
    def __init__(self, zygote: tuple[int, int], language: Language, load: Load, resources: Resources) -> None:
        """`zygote` is its socket, and the pipe to which all of its descendants print."""
        self._server, self._output = socket.socket(fileno=os.dup(zygote[0])), zygote[1]
        self._helpers: list[int] = []
        super().__init__(language, load, resources, why_no_simulation(zygote[0]))
        self._server.sendall(json.dumps(language.environment(self._settings)).encode() + b"\n")
        self._server_reply()  # its start is the grader's time, and its failure the grader's
        self._read_output()
        self._helpers = procfs.descendants()  # the zygote and the fork server
        self._idleness = Idleness(self._helpers)

    def new_clock(self) -> Clock:
        return SimulatedClock(self._resources.clock_page, self._idleness) if self._clock == "simulated" else RealClock()

    def start(self, reactor: Reactor, record: Record, limits: CallLimits, on_exit: Callable[[int], None]) -> None:
        self._server.send(CALL)
        self._reactor, self._record, self._on_exit = reactor, record, on_exit
        self._usage, self._exit_due, self._has_joined = UsageLimits(limits, record, self._helpers), True, False
        reactor.watch(self._output, lambda: record.printed(self._read_output()))
        reactor.watch(self._server, self._caller_ended)
        reactor.watch(0, _on_host_input)

    def joined(self, pid: int) -> None:
        if self._has_joined:
            self._usage.excuse_start(pid)
        self._has_joined = True

    def check_limits(self) -> None:
        self._usage.check()

    def children(self) -> list[int]:
        server = self._helpers[-1]
        ours = {*self._helpers, *procfs.children_of(procfs.main_thread_of(server))}
        return [pid for pid in procfs.descendants() if pid not in ours]

    def stop_listening(self) -> None:
        self._reactor.selector.unregister(self._output)
        self._reactor.selector.unregister(self._server)
        with suppress(CallOver):
            self._record.printed(self._read_output())

    def kill(self) -> None:
        # A walk of the tree can miss a process that is passing to us from its dying parent. But once the caller
        # has been reaped, whatever is left is below a child of ours, and that list misses nothing.
        while self._exit_due or procfs.own_children() != self._helpers[:1]:
            _kill_descendants(self._resources.user, spare=self._helpers)
            if select.select([self._server], [], [], 0.005 if self._exit_due else 0.0005)[0]:
                self._server_reply()
                self._exit_due = False

    def remove_new_files(self) -> None:
        self._idleness.reset()
        while self._read_output():
            pass
        super().remove_new_files()

    def close(self) -> None:
        with suppress(OSError):
            self._server.send(b".")
            self._server.recv(32)
        self._server.close()
        self._idleness.close()
        super().close()

    def _write_files(self) -> None:
        super()._write_files()
        if self._helpers:  # a new fork server compiles them unasked
            self._server.send(COMPILE)
            self._server_reply()

    def _caller_ended(self) -> None:
        if not self._exit_due:  # `kill` has taken the reply, after the reactor saw it
            return
        self._exit_due, status = False, int(self._server_reply())
        if not self._has_joined and not self._reactor.serve():  # none of the student's code has run
            raise RuntimeError(f"The call could not start: {self._record.output.decode(errors='replace')}")
        self._on_exit(status)

    def _read_output(self) -> bytes:
        try:
            return os.read(self._output, 65536)
        except BlockingIOError:
            return b""

    def _server_reply(self) -> bytes:
        if not (line := self._server.recv(32)):
            raise RuntimeError(f"The fork server ended: {self._read_output().decode(errors='replace')}")
        return line


def _on_host_input() -> None:
    raise HostGone  # the host speaks only when it is asked, so this is the end of its stream


def _kill_descendants(user: int | None, spare: list[int]) -> None:
    if user:
        # One call reaches all of that user's processes at once, so none can outrun it by forking.
        # Our real uid is meanwhile a third one: not root, which would reach the fork server, and not theirs.
        os.setresuid(user + 1, user, 0)
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        os.setresuid(0, 0, 0)
    for process in set(procfs.descendants()) - set(spare):
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError):
                kill(process, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.waitpid(process, os.WNOHANG)
