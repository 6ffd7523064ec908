"""The simulated clock. One process runs at a time, and when none can run, time jumps to the next event.

A process ends its turn with an Idle message. If it lies, time only passes sooner, which earns it nothing.
Where no message can tell, as with a program that is not ours or a process that is dying, the kernel is asked.
"""

import time
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from grader.inside.judge.clock import Clock, Event, Handlers, Rank
from grader.inside.judge.control import Process
from grader.inside.judge.program import Census, Kernel
from grader.inside.judge.record import CallOver
from grader.inside.protocol.encoding import Message
from grader.inside.protocol.process import Go, Idle, PassTurn, RealTimer
from grader.inside.settings import SPIN_WAKEUPS, TICKS_PER_SECOND

if TYPE_CHECKING:
    from grader.inside.judge.call import Call

# Real seconds. None of these decides a verdict: they say when to look again.
MIN_POLL, MAX_POLL = 0.0001, 0.002
FIRST_POLL = 0.02  # until a thread has been found blocked in the kernel, since looking costs CPU time
DEADLOCK_PAUSE = 0.06  # longer than a delayed TCP acknowledgement between programs that are not ours
REAL_TIMER_SLICE = 0.005


class SimulatedClock(Clock):
    def __init__(self, page: memoryview, kernel: Kernel) -> None:
        super().__init__()
        self._page, self._kernel = page, kernel
        self._new: list[Process] = []
        self._ready: deque[Process] = deque()  # those that have news
        self._yielded: deque[Process] = deque()
        self._inboxes: dict[Process, list[Message]] = {}
        self._idle: dict[Process, Idle] = {}  # those that wait for their turn
        self._timers: dict[Process, Event] = {}
        self._stale: dict[Process, None] = {}  # those that have not looked around since something changed
        self._expected: set[int] = set()
        self._unsettled = False
        self._census: Census | None = None  # set while there are threads that do not take turns
        self._stuck_rounds = 0
        self._has_timerfd = False
        self._poll = FIRST_POLL

    @property
    def now(self) -> int:
        return self._page[0]

    def handlers(self) -> Handlers:
        return {Idle: self._on_idle, RealTimer: self._on_real_timer}

    def deliver(self, process: Process, message: Message) -> None:
        self._inboxes.setdefault(process, []).append(message)
        self._wake(process)

    def joined(self, process: Process) -> None:
        self._new.append(process)
        self._expected.discard(process.pid)

    def disturbed(self) -> None:
        self._unsettled = True

    def run(self, call: "Call") -> NoReturn:
        self._call, self._reverse = call, call.scenario.schedule.ties == "reversed"
        self._wait_until(lambda: bool(self._new))
        while True:
            call.program.check_limits()
            if self._expected and not self._wait_until(lambda: not self._expected):
                self._expected.clear()
                self._unsettled = True
            if self._unsettled:
                self._settle()
            if call.network.serve():
                self._changed()
            elif process := self._next_process():
                self._give_turn(process)
            elif call.clients.retry():
                self._changed()
            elif self.next_due() == self.now:
                self._fire()
            elif call.host.has_news:
                call.host.exchange(self._quiet_until())
            elif self._yielded:
                self._give_turn(self._yielded.popleft())
            elif call.probe.ask():
                self._changed()
            elif self._count_threads():
                self._advance()

    def _next_process(self) -> Process | None:
        for process in sorted(self._new, key=lambda process: process.pid):
            self._idle[process] = Idle(None, False, False, 1)
            self.deliver(process, self._call.welcome(process))
        self._new.clear()
        if self._ready:
            return self._ready.pop() if self._reverse else self._ready.popleft()
        return next(reversed(self._stale) if self._reverse else iter(self._stale), None)

    def _give_turn(self, process: Process) -> None:
        if not self._stop_waiting(process) or not process.alive:
            return

        def turn_ended() -> bool:
            return process in self._idle or not process.alive

        process.send(*self._inboxes.pop(process, ()), Go())
        for _ in range(self._call.scenario.limits.threads):  # one thread after another may block in the kernel
            if self._wait_until(turn_ended):
                return
            if not process.send_to_monitor(PassTurn()) or not (
                self._call.control.serve(MAX_POLL) or self._kernel.has_run()
            ):
                break
        self._unsettled = True  # it will speak when it wakes

    def _stop_waiting(self, process: Process) -> bool:
        self._stale.pop(process, None)
        if timer := self._timers.pop(process, None):
            timer.cancel()
        return self._idle.pop(process, None) is not None

    def _on_idle(self, process: Process, idle: Idle) -> None:
        if process in self._idle or process in self._new:
            raise CallOver("tampered")
        record = self._call.record
        record.wakeups += max(0, idle.timeouts) + SPIN_WAKEUPS * bool(idle.spinning)
        if idle.progressed:
            self._changed()
            self._stuck_rounds = 0
        self._idle[process] = idle
        self._expected.update(set(idle.children) - {known.pid for known in self._call.processes})
        self._unsettled |= idle.unsettled
        if idle.can_go_on:
            self._yielded.append(process)
        elif process in self._inboxes:
            self._wake(process)
        elif idle.deadline is not None:
            self._timers[process] = self.at(idle.deadline, Rank.TIMER, lambda: self._on_deadline(process))

    def _on_deadline(self, process: Process) -> None:
        self._call.record.deadlines += 1
        self._wake(process)

    def _on_real_timer(self, _: Process, timer: RealTimer) -> None:
        self._call.record.real_timer, self._has_timerfd = timer.description[:100], True

    def _wake(self, process: Process) -> None:
        if process in self._idle and not self._idle[process].can_go_on and process not in self._ready:
            self._ready.append(process)

    def _changed(self, for_all: bool = False) -> None:
        """Something has happened that a waiting thread may be able to see."""
        for process, idle in self._idle.items():
            if (idle.watching or for_all) and not idle.can_go_on:
                self._stale[process] = None
        self._unsettled |= self._census is not None and not for_all

    def _wait_until(self, done: Callable[[], bool], first_poll: float | None = None) -> bool:
        """Returns False if all threads have come to rest in the kernel first."""
        call, began = self._call, time.monotonic()
        while not done():
            call.program.check_limits()
            seconds = self._poll if first_poll is None else min(MAX_POLL, first_poll + (time.monotonic() - began) / 8)
            if not call.control.serve(seconds) and self._kernel.at_rest() and not call.control.serve():
                self._poll = MAX_POLL if first_poll is None else self._poll
                return False
        return True

    def _settle(self) -> None:
        self._wait_until(lambda: False, MIN_POLL)
        census, known = self._kernel.census(), self._call.processes
        for process in [process for process in self._idle if not process.alive]:
            self._stop_waiting(process)
        threads = sum(self._idle[process].threads + process.has_monitor for process in known if process in self._idle)
        self._census = None if (threads + len(self._new), len(known)) == census[:2] else census
        self._unsettled = False
        self._changed(for_all=True)

    def _count_threads(self) -> bool:
        """Returns False if the kernel shows threads that the processes have not mentioned."""
        known = self._call.processes
        monitors = sum(process.has_monitor for process in known)
        if self._census:
            threads, processes = self._census[:2]
        else:
            threads = sum(self._idle[process].threads for process in known if process in self._idle) + monitors
            processes = len(known)
            if not self._kernel.shows_only([process.pid for process in known], threads):
                self._unsettled = True
                return False
        helpers = sum(process.alive for process in self._call.helpers.values())
        self._call.record.count(threads - monitors - helpers, processes - 1 - helpers)
        return True

    def _quiet_until(self) -> int:
        if self._yielded or self._census or self._has_timerfd or self._call.scenario.request.on_loop:
            return self.now
        due = self.next_due()
        return self._call.scenario.limits.simulated_seconds * TICKS_PER_SECOND if due is None else due

    def _advance(self) -> None:
        call, due = self._call, self.next_due()
        if self._has_timerfd or (self._census and self._census.real_timer):
            call.record.real_timer = call.record.real_timer or (self._census.real_timer if self._census else "")
            began = time.monotonic()
            call.control.serve(REAL_TIMER_SLICE)
            moment = self.now + round((time.monotonic() - began) * TICKS_PER_SECOND)
            self._move_to(moment if due is None else min(moment, due))
            self._unsettled = True
        elif due is not None:
            self._move_to(due)
            self._fire()
        elif spinning := [idle.spinning for idle in self._idle.values() if idle.spinning]:
            self._stuck_rounds += "changing" not in spinning
            if self._stuck_rounds > call.scenario.limits.stuck_rounds:
                raise CallOver("limit", "endless")
            self._changed()
        elif not (self._census and (call.control.serve(DEADLOCK_PAUSE) or self._kernel.has_run())):
            raise CallOver("deadlock")
        else:
            self._unsettled = True

    def _move_to(self, moment: int) -> None:
        self._call.record.step_to(moment, busy=self._call.host.busy)
        self._page[0], self._stuck_rounds = moment, 0

    def _fire(self) -> None:
        writes = self._call.network.writes
        self.fire_next(self._reverse)
        if self._call.network.writes != writes:
            self._changed()
