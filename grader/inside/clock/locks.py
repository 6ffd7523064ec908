"""Timed waits on things that cannot be polled: locks, semaphores, queues, threads and signals.

Conditions, events, barriers and futures all rest on these. A waiter tries without blocking, and the
judge has it try again whenever anything has happened, before any time passes.
"""

import _multiprocessing
import _queue
import _signal
import _thread
from collections.abc import Callable
from typing import Any, TypeVar

from grader.inside.clock.page import now_ticks, to_ticks
from grader.inside.link import ask
from grader.inside.patching import Function, replace_function, replace_method

Outcome = TypeVar("Outcome")


def _keep_trying(attempt: Callable[[], Outcome], timeout: float) -> Outcome:
    deadline, verb = now_ticks() + to_ticks(timeout), "wait"
    while not (outcome := attempt()) and now_ticks() < deadline:
        ask(verb, deadline)
        verb = "still-waiting"
    return outcome


def _acquire_lock(real: Function, lock: object, blocking: bool = True, timeout: float = -1) -> Any:
    if not blocking or timeout <= 0:
        return real(lock, blocking, timeout)
    return _keep_trying(lambda: real(lock, False), timeout)


def _acquire_semaphore(real: Function, lock: object, block: bool = True, timeout: float | None = None) -> Any:
    if not block or timeout is None:
        return real(lock, block)
    return real(lock, False) if timeout <= 0 else _keep_trying(lambda: real(lock, False), timeout)


def _get(real: Function, queue: object, block: bool = True, timeout: float | None = None) -> Any:
    if not block or timeout is None or timeout <= 0:
        return real(queue, block, timeout)

    def attempt() -> list[object]:
        try:
            return [real(queue, False)]
        except _queue.Empty:
            return []

    return (_keep_trying(attempt, timeout) or [real(queue, False)])[0]


def _join(real: Function, handle: Any, timeout: float | None = None) -> None:
    if timeout is not None and timeout > 0:
        _keep_trying(handle.is_done, timeout)
        timeout = None if handle.is_done() else 0
    real(handle, timeout)


def _sigtimedwait(real: Function, signals: Any, timeout: float) -> Any:
    return real(signals, timeout) if timeout <= 0 else _keep_trying(lambda: real(signals, 0), timeout)


def install() -> None:
    for name in ("acquire", "acquire_lock"):
        replace_method(_thread.LockType, name, _acquire_lock)
    replace_method(_thread.RLock, "acquire", _acquire_lock)
    replace_method(_multiprocessing.SemLock, "acquire", _acquire_semaphore)
    replace_method(_queue.SimpleQueue, "get", _get)
    replace_function(_signal, "sigtimedwait", _sigtimedwait)
    if handle := getattr(_thread, "_ThreadHandle", None):  # before Python 3.13, a join waits on a lock
        replace_method(handle, "join", _join)
