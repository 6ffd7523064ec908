"""Runs one thread of this process at a time, in an order that depends on nothing but the schedule.

Every call that would block is patched to try without blocking, and to call `wait` if it cannot go on. The turn then
passes to another thread. When no thread can run, the judge is told, and the process goes on when the judge says so.

The student's code is a sequence of *steps*: reads and writes of shared state, and uses of locks. Before each, a
thread calls `step`, where the turn may pass too. Threads that are in library code go first, until they wait or
reach a step. So a call into a library is never interrupted, and a list of thread names fixes the whole order.

Only the thread that has the turn changes the scheduler's state. All others append to `_arrivals`.
"""

import _random
import _thread
from _thread import allocate_lock
from collections import deque
from collections.abc import Callable
from typing import Any

from grader.inside.protocol.reports import Place

Check = Callable[[], object]
_acquire, _release, _get_ident = _thread.LockType.acquire, _thread.LockType.release, _thread.get_ident
PRIORITY_CHANGES_PER_STEP = 0.02


class Thread:
    def __init__(self, name: str, origin: list[Place]) -> None:
        self.name, self.origin = name, origin  # the lines that started it
        self.ident = self.children = 0
        self.semaphore = allocate_lock()  # on which it sleeps
        _acquire(self.semaphore)
        self.in_scheduler, self.chosen = True, False
        self.stray = False  # it lost the turn while it was blocked in a call that is not patched
        self.ended = False
        self.on_end: list[Callable[[], object]] = []
        self.activity = 0  # counts its waits, and its successful reads and writes of files
        self.priority = 0.0
        # What it waits for.
        self.check: Check | None = None
        self.key: object = None
        self.deadline: int | None = None
        self.lock_step: Any = None  # the lock and the site, if getting that lock will be a step
        self.spinning = ""
        # For steps.py and spinning.py.
        self.after: set[int] = set()
        self.last_step = -1
        self.next_step: tuple[int, list[int]] | None = None
        self.budgets: list[int] | None = None
        self.lock_budget = 0
        self.reads: dict[tuple[int, int], int] = {}  # since it last wrote or waited
        self.spinner: Any = None
        self.has_spun = False
        self.polls = 0  # how often it has asked whether files are ready
        self.returned: Place | None = None  # its last `return` since it took a lock, when explaining

    def history(self) -> set[int]:
        """The latest steps that come before whatever this thread does now."""
        return self.after | {self.last_step} if self.last_step >= 0 else set(self.after)


class Scheduler:
    # Set by clock.py and steps.py.
    idle: Callable[[bool], None]  # tells the judge, and returns when it is this process's turn again
    on_turn: Callable[[Thread], None]

    def __init__(self) -> None:
        self.stop()

    def stop(self) -> None:
        """With no threads of ours, all patched calls behave as they always do."""
        self.threads: dict[int, Thread] = {}
        self.alive: dict[str, Thread] = {}
        self.waiting: dict[Thread, None] = {}
        self.at_steps: list[Thread] = []
        self.plan: deque[str] = deque()
        self.signal_handlers: deque[Callable[[], object]] = deque()  # due to run in the main thread
        self.version = 0  # changes whenever a thread may have changed what others wait for
        self.dirty = False  # a file has been written since the waiting threads were checked
        self.reversed = self.interleaved = False
        self.random: Any = None
        self._by_key: dict[object, list[Thread]] = {}
        self._woken: deque[Thread] = deque()
        self._arrivals: deque[object] = deque()  # keys that were notified, and strays that want the turn

    def start(self, origin: list[Place]) -> Thread:
        """The calling thread becomes the first, and has the turn."""
        me = self.main = self.holder = self._last = self.alive["0"] = Thread("0", origin)
        self.enter(me)
        me.in_scheduler = False
        return me

    def use_priorities(self, seed: int) -> None:
        """Probabilistic concurrency testing: the thread with the highest priority runs, and now and then drops."""
        self.random = _random.Random(seed)
        self.main.priority = self.random.random()

    def current(self) -> Thread | None:
        """None for a thread that is not ours, and for a finaliser that runs in the middle of our own code."""
        me = self.threads.get(_get_ident())
        return None if me is None or me.in_scheduler else me

    # A thread's life.

    def add(self, parent: Thread, origin: list[Place]) -> Thread:
        parent.children += 1
        thread = Thread(f"{parent.name}.{parent.children}", origin)
        thread.after, thread.priority = parent.history(), self.random.random() if self.random else 0
        return thread

    def admit(self, thread: Thread) -> None:
        """Call this once the system has started it."""
        self.alive[thread.name] = thread
        self._arrivals.append(thread)

    def enter(self, me: Thread) -> None:
        me.ident = _get_ident()
        self.threads[me.ident] = me

    def begin(self, me: Thread) -> None:
        self.enter(me)
        self._sleep(me)
        me.in_scheduler = False

    def end(self, me: Thread) -> None:
        me.in_scheduler = True
        if me.stray:
            self._rejoin(me)
        me.ended = True
        del self.alive[me.name], self.threads[me.ident]
        for action in me.on_end:
            action()
        self.version += 1
        self.leave()

    def leave(self) -> None:
        """Pass the turn on, from a thread that does not want it back."""
        if chosen := self._choose(may_idle=not self.waiting):
            self._give_turn(chosen)
        else:  # a waiting thread talks to the judge, so that this one can go
            _release(next(iter(self.waiting)).semaphore)

    def take_turn_from_holder(self) -> None:
        """For the monitor. No thread switch can come between this test and the assignment."""
        holder = self.holder
        if not holder.in_scheduler and not holder.stray:
            holder.stray = True
            self.version += 1
            self.leave()

    # Waiting and waking.

    def wait(
        self,
        me: Thread,
        deadline: int | None = None,
        check: Check | None = None,
        key: object = None,
        progress: bool = True,
    ) -> None:
        """Until the deadline, a true check, or `notify(key)`. It may return sooner, so call it in a loop."""
        me.in_scheduler = True
        try:
            if me.stray:
                self._rejoin(me)
            elif not (self.signal_handlers and me is self.main):
                self.version += progress
                me.activity += progress
                me.reads.clear()
                me.deadline, me.check, me.key = deadline, check, key
                self.waiting[me] = None
                if key is not None:
                    self._by_key.setdefault(key, []).append(me)
                self._switch(me)
        finally:
            me.in_scheduler = False
        self._handle_signals(me)

    def step(self, me: Thread, give_way: bool = False) -> None:
        """Returns when it is this thread's turn to take its next step."""
        quiet = not (self._woken or self._arrivals or self.dirty or self.plan or self.random or me.stray or give_way)
        if quiet and self._last is me:
            return
        me.in_scheduler = True
        try:
            if me.stray:
                self._rejoin(me)
            if give_way:
                self._last, me.priority = None, min((other.priority for other in self.alive.values()), default=0) - 1  # type: ignore[assignment]
            self.at_steps.insert(0 if give_way and self.reversed else len(self.at_steps), me)
            self._switch(me)
        finally:
            me.in_scheduler = False
        self._handle_signals(me)

    def took_step(self, me: Thread) -> None:
        self._last = me
        if self.plan and self.plan[0] == me.name:
            self.plan.popleft()
        if self.random and self.random.random() < PRIORITY_CHANGES_PER_STEP:
            me.priority = -self.random.random()

    def let_other_processes_go(self, me: Thread) -> None:
        """They run until they wait. No time passes, and no other thread of this process runs."""
        me.in_scheduler = True
        try:
            if me.stray:
                self._rejoin(me)
            self.version += 1
            self.idle(True)
        finally:
            me.in_scheduler = False
        self._handle_signals(me)

    def notify(self, key: object) -> None:
        if key in self._by_key or (self.threads and self.holder.ident != _get_ident()):
            self._arrivals.append(key)

    def interrupt_main(self, handler: Callable[[], object]) -> None:
        self.signal_handlers.append(handler)
        self._arrivals.append(_INTERRUPT)

    def wrote(self) -> None:
        """Something was written that a thread of this process or another may be waiting for."""
        self.dirty = True
        self.version += 1

    def wake(self, thread: Thread, after: set[int]) -> None:
        del self.waiting[thread]
        if thread.key is not None:
            waiters = self._by_key[thread.key]
            waiters.remove(thread)
            if not waiters:
                del self._by_key[thread.key]
        if thread.lock_step:
            self.at_steps.append(thread)
        else:
            thread.after |= after
            self._woken.append(thread)

    def check_waiting(self, after: set[int] | None = None) -> bool:
        self.dirty = False
        ready = [thread for thread in self.waiting if thread.check and thread.check()]
        for thread in ready:
            self.wake(thread, self.holder.history() if after is None else after)
        return bool(ready)

    # Choosing.

    def _choose(self, may_idle: bool = True) -> Thread | None:
        checked = False
        while True:
            while self._arrivals:
                self._take_arrival(self._arrivals.popleft())
            if self.dirty:
                self.check_waiting()
            if self._woken and not (self.interleaved and self.at_steps):
                return self._woken.popleft()
            if self.at_steps:
                if thread := self._choose_step():
                    self.at_steps.remove(thread)
                    return thread
            elif checked or not self.check_waiting():
                if not may_idle:
                    return None
                self.idle(False)
                checked = True

    def _choose_step(self) -> Thread | None:
        while self.plan:
            planned = self.alive.get(self.plan[0])
            if planned in self.at_steps:
                return planned
            if planned in self.waiting and not planned.lock_step:  # it may wait for an answer that costs no time
                self.idle(True)
                if planned not in self.waiting:
                    return None
            self.plan.popleft()
        if self.random:
            return max(self.at_steps, key=lambda thread: thread.priority)
        return self._last if self._last in self.at_steps else self.at_steps[-1 if self.reversed else 0]

    def _take_arrival(self, arrival: object) -> None:
        if isinstance(arrival, Thread):
            self._woken.append(arrival)
        elif arrival is _INTERRUPT:
            if self.main in self.waiting:
                self.wake(self.main, set())
        else:
            for thread in list(self._by_key.get(arrival, ())):
                self.wake(thread, self.holder.history())

    def _switch(self, me: Thread) -> None:
        chosen = self._choose()
        assert chosen
        if chosen is me:
            self.holder = me
            self.on_turn(me)
        else:
            self._give_turn(chosen)
            self._sleep(me)

    def _give_turn(self, thread: Thread) -> None:
        self.holder, thread.chosen = thread, True
        self.on_turn(thread)
        _release(thread.semaphore)

    def _sleep(self, me: Thread) -> None:
        while True:
            _acquire(me.semaphore)
            if me.chosen:
                me.chosen = False
                return
            chosen = self._choose()  # it was woken only to do the choosing
            assert chosen
            self._give_turn(chosen)

    def _rejoin(self, me: Thread) -> None:
        self._arrivals.append(me)
        self._sleep(me)
        me.stray = False
        self.version += 1

    def _handle_signals(self, me: Thread) -> None:
        while self.signal_handlers and me is self.main:
            self.signal_handlers.popleft()()


_INTERRUPT = object()
scheduler = Scheduler()
