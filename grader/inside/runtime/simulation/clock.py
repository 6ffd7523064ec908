"""This process's turns on the simulated clock: what it tells the judge when it is idle, and what it hears back."""

import _signal
import _socket
import itertools
import os
from _thread import allocate_lock, get_ident
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from grader.inside.protocol.encoding import Message, to_text
from grader.inside.protocol.process import (
    Abandon,
    Call,
    Callback,
    Finished,
    Go,
    Idle,
    Inspect,
    PassTurn,
    Reply,
    Report,
    Welcome,
)
from grader.inside.protocol.reports import Launched, Origin, Outcome, Place, Requested
from grader.inside.runtime.events import places
from grader.inside.runtime.inspection import Inspector
from grader.inside.runtime.link import Link, ProcessClock
from grader.inside.runtime.simulation import chance, files, threads
from grader.inside.runtime.simulation.page import now_ticks
from grader.inside.runtime.simulation.scheduler import Thread, scheduler
from grader.inside.runtime.simulation.spawner import Spawner
from grader.inside.runtime.simulation.steps import recorder
from grader.inside.runtime.simulation.story import call_step, snapshot

_real_kill, _real_close = os.kill, _socket.socket.close


class SimulatedClock(ProcessClock):
    def __init__(self) -> None:
        self.has_joined = False  # the fork server's own children never join by themselves
        self.alarm: tuple[int, int] | None = None  # when it is due, and its interval
        self._links: list[Link] = []
        self._outbox: list[Message] = []
        self.spawner = Spawner(self)

    def leave(self) -> None:
        """For a forked child. The judge knows a process by its connection, so the child needs its own."""
        scheduler.stop()
        threads.forget_threads()
        while self._links:
            _real_close(self._links.pop().socket)

    def join(self, origin: list[Place]) -> Welcome:
        """Returns in this process's first turn."""
        self._links = [Link("control", "spawner" if self.spawner.is_forking else "")]
        self._outbox, self.alarm, self.has_joined = [], None, True
        self._ids = itertools.count()
        self._calls: dict[int, tuple[Callable[[Reply], object], Thread | None]] = {}
        self._children: list[int] = []
        self._launch_sites: set[tuple[Place, ...]] = set()
        self._unsettled, self._timeouts = False, 0
        self._inspector: Inspector | None = None
        self._reporting = allocate_lock()
        welcome = self._links[0].receive()
        assert isinstance(welcome, Welcome)
        self._welcome, self._time = welcome, -1
        schedule = welcome.schedule
        me = scheduler.start(origin)
        scheduler.reversed, scheduler.interleaved = schedule.ties == "reversed", schedule.ties == "interleaved"
        if schedule.seed:
            scheduler.use_priorities(schedule.seed * 1000 + welcome.number)
        self._plans = {plan.time: plan.threads for plan in schedule.plans if plan.process == welcome.number}
        recorder.start(welcome.number, schedule.explain and welcome.request is not None)
        recorder.has_other_processes = welcome.request is None
        chance.seed(welcome.number)
        self._receive_turn()
        self._version = -1
        recorder.on_turn(me)
        return welcome

    def join_as_caller(self) -> Welcome:
        welcome = self.join([])
        files.know_output_pipe()
        self.spawner.start()
        self._inspector = Inspector(get_ident(), self.queue_report)
        self.start_monitor()
        return welcome

    def join_as_child(self) -> None:
        self.join([])

    # Messages.

    def send(self, message: Message) -> None:
        if self._links:
            self._links[0].send([message])

    def queue_report(self, report: Message) -> None:
        self._outbox.append(Report(to_text(report)))

    def origin(self) -> Origin:
        me = scheduler.threads.get(get_ident())
        return Origin(me.name[:60] if me else "", places() or (me.origin if me else []))

    def finish(self, outcome: Outcome) -> NoReturn:
        if me := scheduler.current():
            if me.stray:
                scheduler.wait(me)
            me.in_scheduler = True
        self._send_last_reports(self._links[0], to_text(outcome), with_threads=recorder.explain)
        while True:
            self._links[0].receive()

    def _send_last_reports(self, link: Link, outcome: str, with_threads: bool) -> None:
        if self._reporting.acquire(False) or outcome:
            with suppress(Exception):  # a thread that has run away may be changing what this reads
                recorder.finish()
                if with_threads and self._inspector:
                    self.queue_report(snapshot(self._inspector))
            link.send([*self._outbox, Finished(outcome)])

    # Calls of work functions and services.

    def before_call(self, owner: str, operation: str, arguments: list[object]) -> Callable[[object], None]:
        return call_step(owner, operation, arguments)

    def start_call(self, is_work: bool, payload: str, on_reply: Callable[[Reply], object]) -> int:
        return self._start_call(is_work, payload, on_reply, None)

    def call(self, is_work: bool, payload: str, on_arrival: Callable[[Reply], object] = id) -> Reply:
        me, replies = scheduler.current() or self._adopt(), list[Reply]()
        if me.stray:
            scheduler.wait(me)
        id = self._start_call(is_work, payload, lambda reply: (on_arrival(reply), replies.append(reply)), me)  # type: ignore[func-returns-value]
        try:
            if scheduler.interleaved:  # so that a crash can come before a library's thread has had its turn
                scheduler.let_other_processes_go(me)
            while not replies:
                scheduler.wait(me)
        except BaseException:
            self.abandon(id)
            raise
        return replies[0]

    def call_alone(self, payload: str) -> Reply:
        me, replies = scheduler.current() or self._adopt(), list[Reply]()
        self._start_call(False, payload, replies.append, me)
        while not replies:
            scheduler.let_other_processes_go(me)
        return replies[0]

    def abandon(self, id: int) -> None:
        if self._calls.pop(id, None):
            self._outbox.append(Abandon(id))

    def answer_probe(self, loop: Any) -> None:
        probe = Link("probe").socket
        loop.add_reader(probe.fileno(), lambda: probe.send(probe.recv(1024)))

    def _start_call(
        self, is_work: bool, payload: str, on_reply: Callable[[Reply], object], waiter: Thread | None
    ) -> int:
        self._calls[id := next(self._ids)] = on_reply, waiter
        self._outbox.append(Call(id, is_work, payload, to_text(self.origin())))
        return id

    def _adopt(self) -> Thread:
        """A thread that C code has started takes turns from its first call on."""
        if get_ident() in scheduler.threads:
            raise RuntimeError("A finaliser cannot call this while its thread waits.")
        me = scheduler.add(scheduler.main, [])
        scheduler.alive[me.name], me.stray, me.in_scheduler = me, True, False
        scheduler.enter(me)
        self.start_monitor()
        return me

    # Other threads and processes.

    def started_thread(self, thread: Thread) -> None:
        self.start_monitor()
        if (site := tuple(thread.origin[-1:])) not in self._launch_sites:
            self._launch_sites.add(site)
            self.queue_report(Launched(0, thread.origin))

    def started_child(self, pid: int, is_program: bool, joins: bool) -> None:
        if me := scheduler.current():
            self.queue_report(Launched(pid, self.origin().stack, is_program))
            recorder.has_other_processes = True
            recorder.watch()
            if not joins:
                self.disturbed()
                return
            self._children.append(pid)
            if scheduler.reversed or scheduler.interleaved:
                scheduler.let_other_processes_go(me)

    def disturbed(self) -> None:
        """Go on only when the kernel has finished what this thread has set off."""
        if me := scheduler.current():
            self._unsettled = True
            scheduler.let_other_processes_go(me)

    def connected(self, socket: _socket.socket, address: Any) -> None:
        if isinstance(address, tuple) and address[1:2] == (self._welcome.web_port,):
            self.queue_report(Requested(socket.getsockname()[1], self.origin()))

    def set_alarm(self, alarm: tuple[int, int] | None) -> None:
        self.alarm = alarm
        if alarm and self._links:
            self.start_monitor()

    def start_monitor(self) -> None:
        """A thread that acts for the judge while the thread that has the turn cannot."""
        if len(self._links) == 1:
            self._links.append(Link("monitor"))
            blocked = _signal.pthread_sigmask(_signal.SIG_BLOCK, _ALL_SIGNALS)  # they are for the student's threads
            threads.start_raw_thread(self._monitor, (self._links[1],))
            _signal.pthread_sigmask(_signal.SIG_SETMASK, blocked)

    def _monitor(self, link: Link) -> None:
        with suppress(OSError):  # the submission has closed our files
            while True:
                message = link.receive()
                if isinstance(message, PassTurn):
                    self._unsettled = True
                    scheduler.take_turn_from_holder()
                elif isinstance(message, Inspect):
                    self._send_last_reports(link, "", with_threads=True)

    # Turns.

    def idle(self, can_go_on: bool) -> None:
        if not can_go_on:
            files.deliver_held_data()
            recorder.drop_garbage()
            if self._inspector and scheduler.version != self._version:
                self._inspector.report_caller()
            if scheduler.dirty and scheduler.check_waiting():
                return
        waiting = scheduler.waiting
        deadlines = [thread.deadline for thread in waiting if thread.deadline is not None]
        spinning = {thread.spinning for thread in waiting}
        self._outbox.append(
            Idle(
                deadline=min([*deadlines, *(self.alarm or ())[:1]], default=None),
                progressed=scheduler.version != self._version,
                watching=any(thread.check for thread in waiting),
                threads=sum(not thread.stray for thread in scheduler.alive.values()),
                timeouts=self._timeouts,
                spinning="changing" if "changing" in spinning else "stuck" if "stuck" in spinning else "",
                children=self._children,
                unsettled=self._unsettled,
                can_go_on=can_go_on,
            )
        )
        outbox, self._outbox, self._children, self._unsettled, self._timeouts = self._outbox, [], [], False, 0
        self._links[0].send(outbox)
        self._receive_turn()

    def _receive_turn(self) -> None:
        messages = []
        while not isinstance(message := self._links[0].receive(), Go):
            if isinstance(message, Inspect):
                self._send_last_reports(self._links[0], "", with_threads=True)
            messages.append(message)
        if (now := now_ticks()) != self._time:
            self._time = now
            recorder.next_instant(now)
            scheduler.plan = deque(self._plans.get(now, ()))
        # What another process does now may follow from all that our threads have done. What the judge does may not.
        threads_so_far = scheduler.alive.values() if recorder.has_other_processes else ()
        past = {step for thread in threads_so_far for step in thread.history()}
        scheduler.version += 1
        self._version = scheduler.version
        self._fire_timers(now, past)
        for message in messages:
            if isinstance(message, Reply):
                self._on_reply(message)
            elif isinstance(message, Callback):
                threads.start_thread(
                    scheduler.main, lambda run: threads.start_raw_thread(run, ()), self.on_callback, message.payload
                )
        scheduler.check_waiting(past)

    def _fire_timers(self, now: int, past: set[int]) -> None:
        for thread in [
            thread for thread in scheduler.waiting if thread.deadline is not None and thread.deadline <= now
        ]:
            self._timeouts += 1
            scheduler.wake(thread, past)
        if self.alarm and self.alarm[0] <= now:
            self.alarm = (now + self.alarm[1], self.alarm[1]) if self.alarm[1] else None
            _real_kill(os.getpid(), _signal.SIGALRM)
            self._unsettled = True
            self.idle(can_go_on=True)

    def _on_reply(self, reply: Reply) -> None:
        if call := self._calls.pop(reply.id, None):
            on_reply, waiter = call
            on_reply(reply)
            if not waiter:
                recorder.woke_tasks(1)
            elif waiter in scheduler.waiting:
                scheduler.wake(waiter, set())


_ALL_SIGNALS = _signal.valid_signals()
