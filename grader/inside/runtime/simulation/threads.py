"""Starting and joining threads. A thread has ended when it has taken its last turn, whatever the kernel says."""

import _thread
import sys
from _thread import allocate_lock
from collections.abc import Callable
from typing import Any

from grader.inside.runtime.frames import innermost_places
from grader.inside.runtime.patching import Function, replace_function, replace_method
from grader.inside.runtime.simulation.page import deadline_in, has_passed
from grader.inside.runtime.simulation.scheduler import Thread, scheduler
from grader.inside.runtime.simulation.steps import recorder

start_raw_thread = _thread.start_new_thread
on_start: list[Callable[[Thread], None]] = []
_handles: dict[Any, tuple[Thread, bool]] = {}  # with whether it is a daemon


def start_thread(
    parent: Thread, start: Callable[[Function], Any], function: Function, *args: Any, **kwargs: Any
) -> tuple[Thread, Any]:
    """Returns the thread, and what `start` returned."""
    thread = scheduler.add(parent, innermost_places() or parent.origin)
    work = [(function, args, kwargs)]

    def run() -> None:
        scheduler.begin(thread)
        try:
            _call(*work.pop())  # so that its objects are freed while it still has the turn
        except SystemExit:
            pass
        except BaseException:
            sys.excepthook(*sys.exc_info())
        if scheduler.threads.get(thread.ident) is thread:  # or else it has forked, and this is the child
            scheduler.end(thread)

    started = start(run)
    scheduler.admit(thread)
    for listener in on_start:
        listener(thread)
    recorder.watch()
    return thread, started


def _call(function: Function, args: Any, kwargs: Any) -> None:
    function(*args, **kwargs)


def _start_new_thread(real: Function, function: Function, args: Any, kwargs: Any = None) -> Any:
    if not (me := scheduler.current()) or not callable(function) or not isinstance(args, tuple):
        return real(function, args, *[kwargs] * (kwargs is not None))
    return start_thread(me, lambda run: real(run, ()), lambda: function(*args, **kwargs or {}))[1]


def _set_sentinel(real: Function) -> Any:
    """Before Python 3.13, a join waits for this lock."""
    if not (me := scheduler.current()) or me is scheduler.main:
        return real()
    lock = allocate_lock()

    def release() -> None:
        if recorder.recording:
            recorder.hand_over(me, lock)
        if lock.locked():
            lock.release()

    me.on_end.append(release)
    return lock


def _start_joinable_thread(real: Function, function: Function, handle: Any = None, daemon: bool = True) -> Any:
    if not (me := scheduler.current()):
        return real(function, handle=handle, daemon=daemon)
    thread, handle = start_thread(me, lambda run: real(run, handle=handle, daemon=daemon), function)
    _handles[handle] = thread, daemon

    def wake_joiners() -> None:
        if recorder.recording:
            recorder.hand_over(thread, thread)
        scheduler.notify(thread.name)

    thread.on_end.append(wake_joiners)
    return handle


def _join(real: Function, handle: Any, timeout: float | None = None) -> None:
    thread, _ = _handles.get(handle, (None, None))
    if not (me := scheduler.current()) or thread is None or thread is me:
        real(handle, timeout)
        return
    deadline = deadline_in(timeout) if timeout is not None and timeout >= 0 else None
    while not thread.ended and timeout != 0 and not has_passed(deadline):
        scheduler.wait(me, deadline, key=thread.name)
    if thread.ended:
        real(handle)
        _handles.pop(handle, None)
        if recorder.recording:
            recorder.take_over(me, thread)


def _is_done(real: Function, handle: Any) -> Any:
    if handle in _handles and _handles[handle][0].ended:
        handle.join()
    return real(handle)


def _shutdown(real: Function) -> None:
    while scheduler.threads and (handle := next((each for each, (_, daemon) in _handles.items() if not daemon), None)):
        handle.join()
        _handles.pop(handle, None)
    real()


def forget_threads() -> None:
    _handles.clear()


def install() -> None:
    for name in ("start_new_thread", "start_new"):
        replace_function(_thread, name, _start_new_thread)
    if sys.version_info >= (3, 13):
        replace_function(_thread, "start_joinable_thread", _start_joinable_thread)
        replace_function(_thread, "_shutdown", _shutdown)
        replace_method(_thread._ThreadHandle, "join", _join)
        replace_method(_thread._ThreadHandle, "is_done", _is_done)
    else:
        replace_function(_thread, "_set_sentinel", _set_sentinel)
