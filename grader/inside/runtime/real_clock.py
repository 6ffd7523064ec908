"""A process's side of the real clock. Nothing waits differently; the runtime only counts and reports."""

import _signal
import _thread
import builtins
import itertools
import os
import select
import sys
import time
from _thread import allocate_lock, get_ident
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from grader.inside.protocol.encoding import Message, to_text
from grader.inside.protocol.process import (
    Abandon,
    Call,
    Callback,
    Finished,
    Inspect,
    Reply,
    Started,
    Starting,
    Welcome,
)
from grader.inside.protocol.reports import Counts, Origin, Outcome, Snapshot
from grader.inside.runtime import loader
from grader.inside.runtime.events import places
from grader.inside.runtime.inspection import Inspector
from grader.inside.runtime.link import Link, ProcessClock
from grader.inside.runtime.loops import LoopWatch, Progress
from grader.inside.runtime.patching import Function, replace_function, replace_method, when_imported
from grader.inside.settings import SPIN_WAKEUPS


class RealClock(ProcessClock):
    def __init__(self) -> None:
        self.wakeups = 0
        self.children: list[Callable[[], bool]] = []  # each says whether that child is yet to be waited for
        self._most_threads, self._most_children = 1, 0
        self._inspector = Inspector(get_ident(), self.report)
        self._ids = itertools.count()
        self.disconnect()

    def disconnect(self) -> None:
        """The judge knows a process by its connection, so a forked child needs its own."""
        self._link: Link | None = None
        self._sending = _thread.RLock()
        self._calls: dict[int, Callable[[Reply], object]] = {}
        self._listening = False

    def join_as_caller(self) -> Welcome:
        loader.compiled()
        self.send(Started())
        welcome = self._link and self._link.receive()
        assert isinstance(welcome, Welcome)
        self._listen()
        return welcome

    def join_as_child(self) -> None:
        if "from multiprocessing." not in " ".join(sys.orig_argv):  # those have started once they run their target
            self.send(Started())

    def send(self, message: Message) -> None:
        with self._sending:
            self._link = self._link or Link("control")
            self._link.send([message])

    def origin(self) -> Origin:
        return Origin("", places())

    def start_call(self, is_work: bool, payload: str, on_reply: Callable[[Reply], object]) -> int:
        self._calls[id := next(self._ids)] = on_reply
        self.send(Call(id, is_work, payload, to_text(self.origin())))
        self._listen()
        return id

    def call(self, is_work: bool, payload: str, on_arrival: Callable[[Reply], object] = id) -> Reply:
        replies, done = list[Reply](), allocate_lock()
        done.acquire()
        id = self.start_call(is_work, payload, lambda reply: (on_arrival(reply), replies.append(reply), done.release()))  # type: ignore[func-returns-value]
        try:
            done.acquire()
        except BaseException:
            self.abandon(id)
            raise
        return replies[0]

    def abandon(self, id: int) -> None:
        if self._calls.pop(id, None):
            self.send(Abandon(id))

    def before_call(self, owner: str, operation: str, arguments: list[object]) -> Callable[[object], None]:
        return lambda _: None  # the system chooses the order of threads here

    def answer_probe(self, loop: object) -> None:
        """The inspector's ping takes its place."""

    def finish(self, outcome: Outcome) -> NoReturn:
        self.report(
            Counts(self.wakeups, self._most_threads, self._most_children, sum(is_left() for is_left in self.children))
        )
        self.send(Finished(to_text(outcome)))
        while True:  # the judge ends this process together with its children
            _real_sleep(60)

    def _listen(self) -> None:
        with self._sending:
            if self._link and not self._listening:
                self._listening = True
                _thread.start_new_thread(self._serve, (self._link,))  # a raw thread, so `threading` does not list it

    def _serve(self, link: Link) -> None:
        if sys.platform != "win32":  # signals are for the student's threads
            _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        while True:
            match link.receive():
                case Reply() as reply:
                    self._calls.pop(reply.id, id)(reply)
                case Callback(payload):
                    _thread.start_new_thread(self.on_callback, (payload,))
                case Inspect(all_threads=False):
                    children = sum(is_left() for is_left in self.children)
                    self._most_threads = max(self._most_threads, len(sys._current_frames()) - 1 + children)
                    self._most_children = max(self._most_children, children)
                    self._inspector.report_caller()
                case Inspect():
                    self.report(Snapshot(list(self._inspector.threads().values())))
                    self.send(Finished(""))


_real_sleep = time.sleep


def install() -> RealClock:
    clock = RealClock()
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=clock.disconnect)
    _install_hooks(clock)
    _count_timeouts(clock)
    when_imported("multiprocessing.process", lambda module: _follow_processes(module.BaseProcess, clock))
    when_imported("subprocess", lambda module: _follow_subprocesses(module.Popen, clock))
    return clock


def _install_hooks(clock: RealClock) -> None:
    def loop(number: int, watch: LoopWatch | None) -> tuple[int, LoopWatch]:
        watch = watch or LoopWatch(loader.compiled().loops[number])
        progress = watch.look(sys._getframe(1), clock.wakeups, 0)
        clock.wakeups += SPIN_WAKEUPS * (progress is Progress.STUCK or watch.waits_for_others)
        return watch.interval, watch

    hooks = loader.hooks
    hooks.loaded = lambda compiled: setattr(builtins, loader.WATCHED, [0] * len(compiled.budgets))
    hooks.loop, hooks.pinned, hooks.done = loop, lambda kind: kind, lambda: None
    # Statements that await call these whether or not they are watched.
    hooks.attribute = hooks.updated = hooks.item = hooks.use = hooks.each = hooks.callee = lambda _, value: value
    hooks.load, hooks.store = lambda *_: None, lambda _, value, *__: value
    hooks.each_store = hooks.store


def _count_timeouts(clock: RealClock) -> None:
    """A wait that ends with nothing to show is a wake-up."""

    def counted(timed_out: Callable[[Any], bool]) -> Function:
        def wait(real: Function, *args: Any, **kwargs: Any) -> Any:
            began, outcome = time.perf_counter(), real(*args, **kwargs)
            clock.wakeups += timed_out(outcome) and time.perf_counter() - began > 0.0002
            return outcome

        return wait

    def count_waits(owner: type, name: str) -> None:
        replace_method(owner, name, counted(lambda found: not found))

    def count_selector(selectors: Any) -> None:
        if selectors.DefaultSelector is not selectors.SelectSelector:
            count_waits(selectors.DefaultSelector, "select")

    def count_timer(real: Function, handle: object) -> None:
        clock.wakeups += 1
        real(handle)

    replace_function(time, "sleep", counted(lambda _: True))
    replace_function(select, "select", counted(lambda found: not any(found)))
    count_waits(_thread.LockType, "acquire")
    when_imported("selectors", count_selector)
    if sys.platform == "win32":  # its event loop has no selector
        when_imported("asyncio.events", lambda events: replace_method(events.TimerHandle, "_run", count_timer))


def _follow_processes(process_class: type, clock: RealClock) -> None:
    """The judge's clock stands still from a parent's Starting until its child's Started."""

    def start(real: Function, process: Any) -> None:
        clock.send(Starting())
        try:
            real(process)
        except BaseException:
            clock.send(Started())
            raise
        popen = process._popen
        clock.children.append(lambda: popen.returncode is None)

    def bootstrap(real: Function, *args: Any, **kwargs: Any) -> Any:
        clock.send(Started())
        return real(*args, **kwargs)

    replace_method(process_class, "start", start)
    replace_method(process_class, "_bootstrap", bootstrap)


def _follow_subprocesses(popen_class: type, clock: RealClock) -> None:
    def execute_child(real: Function, popen: Any, command: Any, *args: Any) -> None:
        with suppress(TypeError, IndexError):
            if command[0] == sys.executable:
                clock.send(Starting())
        real(popen, command, *args)
        clock.children.append(lambda: popen.returncode is None)

    replace_method(popen_class, "_execute_child", execute_child)
