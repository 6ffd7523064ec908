"""Judging one call: serve the submission, and whenever all of it waits, jump to the next event."""

import os
import time
from contextlib import suppress
from typing import Any

from grader.inside.judge.control import ControlClient, World
from grader.inside.judge.idleness import Idleness
from grader.inside.judge.limits import Limits
from grader.inside.judge.premises import Premises
from grader.inside.judge.program import Program
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.schedule import Schedule
from grader.inside.judge.switchboard import Switchboard
from grader.inside.judge.web import WebClient
from grader.inside.settings import TICKS_PER_SECOND

TRACE_FORMAT = 1

# Real seconds. None of these decides a verdict: they say when to look again.
SHORTEST_NAP, LONGEST_NAP = 0.0001, 0.002
REAL_TIME_NAP = 0.01
DEADLOCK_PAUSE = 0.06  # longer than a delayed TCP acknowledgement between the submission's own sockets
LAST_WORDS = 1.0


class HostGone(Exception):
    pass


class Call:
    def __init__(self, scenario: dict[str, Any], program: Program, premises: Premises) -> None:
        self._program = program
        self._schedule = Schedule(None if program.real_time else premises.clock_page)
        self._record = Record(self._schedule, scenario["limits"]["output_kb"] * 1024)
        self._limits = Limits(scenario["limits"], self._record)
        self._world = World(scenario, self._schedule, self._record)
        self._idleness = Idleness()
        board = self._switchboard = Switchboard()
        board.listen(premises.control, lambda peer: ControlClient(board, peer, self._world))
        board.listen(premises.web, lambda peer: WebClient(board, peer, scenario["tasks"], self._schedule, self._record))
        board.watch(program.output, lambda: self._record.printed(program.read_output()))
        board.watch(program.nursery, self._on_exit)
        board.watch(0, _on_host_input)

    def run(self) -> dict[str, Any]:
        """Returns the trace."""
        self._program.start_call()
        try:
            while True:
                self._pass_real_time() if self._program.real_time else self._step()
        except CallOver as over:
            return self._conclude(over)
        finally:
            self._program.end_call()
            self._switchboard.close()

    def _step(self) -> None:
        waiters = self._world.waiters
        self._settle()
        if waiters.look_again():
            return
        if (due := self._schedule.next_due()) is None:
            if not waiters.keep_spinning():
                self._confirm_deadlock()
            return
        if due > self._schedule.now:
            self._observe()
            self._limits.check_step(due, self._idleness.threads)
            # Less the nursery, the inspector and the caller's own process.
            self._record.census(self._idleness.threads - 2, self._idleness.processes - 2)
        self._schedule.fire_next()
        waiters.time_moved()

    def _settle(self) -> None:
        """Return once nothing runs and nothing is left for the judge to read."""
        began = time.monotonic()
        while True:
            self._limits.check_usage()
            nap = min(LONGEST_NAP, SHORTEST_NAP + (time.monotonic() - began) / 16)
            if not self._switchboard.serve(nap) and self._idleness.idle() and not self._switchboard.serve():
                return

    def _observe(self) -> None:
        """The inspector wakes nobody, so once it has answered, all is still idle."""
        observer = self._world.observer
        observer.ask()
        if observer.answer_due:
            self._switchboard.serve(LONGEST_NAP)
        if observer.answer_due:
            self._settle()
        if observer.answer_due:
            observer.open_stall()  # silence is never evidence of a free loop

    def _confirm_deadlock(self) -> None:
        if not self._switchboard.serve(DEADLOCK_PAUSE) and self._idleness.idle() and not self._switchboard.serve():
            raise CallOver("deadlock")

    def _pass_real_time(self) -> None:
        self._world.observer.ask()
        until = self._schedule.now + REAL_TIME_NAP * TICKS_PER_SECOND
        while (now := self._schedule.now) < until:
            due = self._schedule.next_due()
            if due is not None and due <= now:
                self._schedule.fire_next()
            else:
                self._switchboard.serve((min(until, due or until) - now) / TICKS_PER_SECOND)
        self._limits.check_usage()
        self._limits.check_time(now)

    def _on_exit(self) -> None:
        raise CallOver("exited", str(self._program.exit_status()))

    def _conclude(self, over: CallOver) -> dict[str, Any]:
        record, observer, ended = self._record, self._world.observer, self._schedule.now
        observer.close_stall()
        stalls, outcome, children = list(observer.stalls), record.outcome, self._program.children()
        if over.ending in ("deadlock", "limit"):
            self._hear_last_words()
        with suppress(CallOver):
            record.printed(self._program.read_output())
        return {
            "format": TRACE_FORMAT,
            "ending": over.ending,
            "detail": over.detail,
            "began": record.began,
            "ended": ended,
            "work": record.work,
            "marks": record.marks,
            "stalls": stalls,
            "most_threads": record.most_threads,
            "most_processes": record.most_processes,
            "children_left": children,
            "wakeups": record.wakeups,
            "stacks": list(observer.stacks),
            "waits": observer.waits,
            "last_stack": observer.stack,
            "other_threads": observer.others,
            "outcome": outcome,
            "notices": record.notices,
            "output": self._program.without_paths(record.output.decode(errors="replace")),
        }

    def _hear_last_words(self) -> None:
        observer, give_up = self._world.observer, time.monotonic() + LAST_WORDS
        self._switchboard.selector.unregister(self._program.output)
        self._switchboard.selector.unregister(self._program.nursery)
        with suppress(CallOver):
            for _ in range(2):  # an earlier question may still be open
                observer.ask("everyone")
                while observer.answer_due and time.monotonic() < give_up:
                    self._switchboard.serve(LONGEST_NAP)


def _on_host_input() -> None:
    # The host sends nothing during a call, so this is the end of the stream.
    os.read(0, 1)
    raise HostGone
