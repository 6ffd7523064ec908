"""Judging one call: serve the submission, and whenever all of it waits, jump to the next event."""

import time
from contextlib import suppress
from typing import Any

from grader.inside.judge.control import ControlClient, World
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
LAST_WORDS, LAST_WORDS_WHILE_MEMORY_RUNS_OUT = 1.0, 0.05


class Call:
    def __init__(self, scenario: dict[str, Any], program: Program, premises: Premises) -> None:
        self._program, self._premises, self._limits = program, premises, scenario["limits"]
        self._on_loop: bool = scenario["request"]["on_loop"]
        self._schedule = Schedule(None if program.real_time else premises.clock_page)
        self._record = Record(self._schedule, self._limits)
        self._world = World(scenario, self._schedule, self._record, premises.name)
        board = self._switchboard = Switchboard()
        board.listen(premises.control, lambda peer: ControlClient(board, peer, self._world))
        board.listen(premises.web, lambda peer: WebClient(board, peer, scenario["tasks"], self._schedule, self._record))

    def run(self) -> dict[str, Any]:
        """Returns the trace."""
        self._program.start_call(self._switchboard, self._record, self._limits)
        step = self._pass_real_time if self._program.real_time else self._step
        try:
            while True:
                step()
        except CallOver as over:
            return self._conclude(over)

    def clear_up(self) -> None:
        self._program.end_call()
        self._switchboard.close()
        self._program.tidy()
        self._premises.tidy()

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
            self._record.step_to(due)
            # The inspector can be fooled. Where the caller is known to be a loop, the kernel's word counts too.
            if self._on_loop and self._record.began is not None and not self._program.caller_is_polling():
                self._world.observer.saw_blocked_until(due)
        self._schedule.fire_next()
        waiters.time_moved()

    def _settle(self) -> None:
        """Return once nothing runs and nothing is left for the judge to read."""
        began = time.monotonic()
        while True:
            self._program.check_on_call()
            nap = min(LONGEST_NAP, SHORTEST_NAP + (time.monotonic() - began) / 8)
            if not self._switchboard.serve(nap) and self._program.idle() and not self._switchboard.serve():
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
        if not self._switchboard.serve(DEADLOCK_PAUSE) and self._program.idle() and not self._switchboard.serve():
            raise CallOver("deadlock")

    def _pass_real_time(self) -> None:
        self._world.observer.ask()
        until = time.monotonic() + REAL_TIME_NAP
        while (nap := until - time.monotonic()) > 0:
            due, now = self._schedule.next_due(), self._schedule.now
            if due is not None and due <= now:
                self._schedule.fire_next()
            else:
                self._switchboard.serve(nap if due is None else min(nap, (due - now) / TICKS_PER_SECOND))
        self._program.check_on_call()
        self._record.step_to(self._schedule.now)

    def _conclude(self, over: CallOver) -> dict[str, Any]:
        record, observer, ended = self._record, self._world.observer, self._schedule.now
        observer.close_stall()
        stalls, outcome, children = list(observer.stalls), record.outcome, self._program.stop_listening()
        if over.ending in ("deadlock", "limit"):
            self._hear_last_words(LAST_WORDS_WHILE_MEMORY_RUNS_OUT if over.detail == "memory" else LAST_WORDS)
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
            "cpu_seconds": record.cpu_seconds,
            "wakeups": record.wakeups,
            "stacks": list(observer.stacks),
            "waits": observer.waits,
            "last_stack": observer.stack,
            "other_threads": observer.others,
            "outcome": self._program.without_paths(outcome),
            "notices": list(map(self._program.without_paths, record.notices)),
            "output": self._program.without_paths(record.output.decode(errors="replace")),
        }

    def _hear_last_words(self, patience: float) -> None:
        observer, give_up = self._world.observer, time.monotonic() + patience
        with suppress(CallOver):
            for _ in range(2):  # an earlier question may still be open
                observer.ask("everyone")
                while observer.answer_due and time.monotonic() < give_up:
                    self._switchboard.serve(LONGEST_NAP)
