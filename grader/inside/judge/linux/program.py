"""A program whose calls are forked from a nursery, and watched through /proc."""

import json
import os
import select
import signal
from contextlib import suppress
from typing import Any

from grader.inside.judge.linux import procfs
from grader.inside.judge.linux.founder import Founder
from grader.inside.judge.linux.idleness import Idleness, can_see_idleness
from grader.inside.judge.linux.usage import NOT_THE_STUDENTS, UsageLimits
from grader.inside.judge.premises import Premises
from grader.inside.judge.program import HostGone, Program
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.switchboard import Switchboard
from grader.inside.settings import CALL


class ForkedProgram(Program):
    def __init__(self, founder: Founder, load: dict[str, Any], premises: Premises) -> None:
        super().__init__(load, premises)
        self._nursery, self._output = founder
        self._nursery.sendall(json.dumps([self._environment(), load["preload"]]).encode() + b"\n")
        self._hear_from_nursery()  # its start is the grader's time, and its failure the grader's
        self._read_output()
        self._staff = procfs.descendants()  # the founder and the nursery
        self.can_simulate = can_see_idleness()

    def start_call(self, switchboard: Switchboard, record: Record, limits: dict[str, Any]) -> None:
        self._switchboard, self._record = switchboard, record
        self._usage, self._idleness = UsageLimits(limits, record), Idleness()
        switchboard.watch(self._output, lambda: record.printed(self._read_output()))
        switchboard.watch(self._nursery.fileno(), self._on_exit)
        switchboard.watch(0, _on_host_input)
        self._nursery.send(CALL)
        self._exit_due = True

    def check_on_call(self) -> None:
        self._usage.check(take_census=self.real_time)

    def idle(self) -> bool:
        if idle := self._idleness.idle():
            self._usage.census(self._idleness.threads, self._idleness.processes)
        return idle

    def caller_is_polling(self) -> bool:
        return self._idleness.child_is_polling(self._staff[-1])

    def stop_listening(self) -> int:
        self._switchboard.selector.unregister(self._output)
        self._switchboard.selector.unregister(self._nursery.fileno())
        with suppress(CallOver):
            self._record.printed(self._read_output())
        return max(0, len(procfs.descendants()) - NOT_THE_STUDENTS)

    def end_call(self) -> None:
        self._idleness.close()
        # A walk of the tree can miss a process that is passing to us from its dying parent. But once the caller
        # has been reaped, whatever is left is below a child of ours, and that list misses nothing.
        while self._exit_due or procfs.own_children() != self._staff[:1]:
            _kill_descendants(self._premises.user, spare=self._staff)
            if select.select([self._nursery], [], [], 0.0005)[0]:
                self._hear_from_nursery()
                self._exit_due = False
        while self._read_output():
            pass

    def close(self) -> None:
        with suppress(OSError):
            self._nursery.send(b".")
            self._nursery.recv(32)
        super().close()

    def _on_exit(self) -> None:
        self._exit_due = False
        raise CallOver("exited", str(int(self._hear_from_nursery())))

    def _read_output(self) -> bytes:
        try:
            return os.read(self._output, 65536)
        except BlockingIOError:
            return b""

    def _hear_from_nursery(self) -> bytes:
        if not (line := self._nursery.recv(32)):
            raise RuntimeError(f"the nursery ended: {self._read_output().decode(errors='replace')}")
        return line


def _on_host_input() -> None:
    raise HostGone  # the host sends nothing during a call, so this is the end of its stream


def _kill_descendants(user: int | None, spare: list[int]) -> None:
    if user:
        # One call reaches all of that user's processes at once, so none can outrun it by forking.
        # Our real uid is meanwhile a third one: not root, which would reach the nursery, and not theirs.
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
