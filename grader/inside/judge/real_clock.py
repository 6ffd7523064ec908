"""The clock for systems on which time cannot be simulated. Processes run freely, and waits are real."""

import time
from typing import TYPE_CHECKING, NoReturn

from grader.inside.judge.clock import Clock, Handlers
from grader.inside.judge.control import Process
from grader.inside.protocol.encoding import Message
from grader.inside.protocol.process import Inspect, Started, Starting
from grader.inside.settings import TICKS_PER_SECOND

if TYPE_CHECKING:
    from grader.inside.judge.call import Call

INSPECTION_SECONDS = 0.01
MAX_HOLD_SECONDS = 60.0  # in all, since a process that was announced may never start


class RealClock(Clock):
    """It stands still while an interpreter starts, since that time is not the student's."""

    def __init__(self) -> None:
        super().__init__()
        self._origin = self._held_at = time.monotonic()
        self._holds, self._hold_left = 1, MAX_HOLD_SECONDS  # the caller's own process is starting

    @property
    def now(self) -> int:
        real = time.monotonic()
        return round((real - self._held(real) - self._origin) * TICKS_PER_SECOND)

    def handlers(self) -> Handlers:
        return {Starting: lambda *_: self.hold(), Started: lambda *_: self.release()}

    def hold(self) -> None:
        if not self._holds:
            self._held_at = time.monotonic()
        self._holds += 1

    def release(self) -> None:
        if self._holds == 1:
            held = self._held(time.monotonic())
            self._origin += held
            self._hold_left -= held
        self._holds -= 1  # below 0, if a child's Started is read before its parent's Starting

    def deliver(self, process: Process, message: Message) -> None:
        process.send(message)

    def joined(self, process: Process) -> None:
        process.send(self._call.welcome(process))

    def disturbed(self) -> None:
        """Nothing depends on it, as the kernel wakes whoever waits."""

    def run(self, call: "Call") -> NoReturn:
        self._call = call
        call.control.watch_too(call.network)
        while True:
            until = time.monotonic() + INSPECTION_SECONDS
            while (seconds := until - time.monotonic()) > 0:
                due, now = self.next_due(), self.now
                if due is not None and due <= now:
                    self.fire_next()
                elif call.host.has_news:
                    call.host.exchange(quiet_until=now)
                elif not call.control.serve(seconds if due is None else min(seconds, (due - now) / TICKS_PER_SECOND)):
                    self._holds = max(0, self._holds)  # all is read, so no Starting is still on its way
            call.clients.retry()
            call.program.check_limits()
            call.record.check_time(self.now, busy=call.host.busy)
            if call.caller and self._holds <= 0:
                call.caller.send(Inspect(all_threads=False))

    def _held(self, real: float) -> float:
        return min(real - self._held_at, self._hold_left) if self._holds > 0 else 0
