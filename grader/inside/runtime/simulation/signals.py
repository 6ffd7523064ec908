"""Signals and alarms. A handler runs in the main thread, as always, but only when that thread has the turn."""

import _signal
import os
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from grader.inside.protocol.process import RealTimer
from grader.inside.runtime.patching import Function, replace_function
from grader.inside.runtime.simulation.page import deadline_in, has_passed, now_ticks, to_ticks
from grader.inside.runtime.simulation.scheduler import scheduler
from grader.inside.settings import TICKS_PER_SECOND

if TYPE_CHECKING:
    from grader.inside.runtime.simulation.clock import SimulatedClock

_handlers: dict[int, Any] = {}
_handled = 0


def _on_signal(number: int, frame: object) -> None:
    if scheduler.threads and scheduler.main.in_scheduler:
        scheduler.interrupt_main(partial(_run_handler, number, None))
    else:
        _run_handler(number, frame)


def _run_handler(number: int, frame: object) -> None:
    global _handled
    _handled += 1
    if callable(handler := _handlers.get(number)):
        handler(number, frame or sys._getframe())


def _signal_(real: Function, number: int, handler: Any) -> Any:
    previous = real(number, _on_signal if callable(handler) else handler)
    previous, _handlers[number] = _handlers.get(number) if previous is _on_signal else previous, handler
    return previous


def _getsignal(real: Function, number: int) -> Any:
    handler = real(number)
    return _handlers[number] if handler is _on_signal else handler


def _pause(real: Function) -> None:
    if not (me := scheduler.current()):
        real()
        return
    before = _handled
    while _handled == before:
        scheduler.wait(me)


def _sigwait(real: Function, signals: Any, *timeout: float) -> Any:
    if not (me := scheduler.current()) or (timeout and timeout[0] <= 0):
        return real(signals, *timeout)
    signals, deadline = set(signals), deadline_in(timeout[0] if timeout else None)
    while not _signal.sigpending() & signals and not has_passed(deadline):
        scheduler.wait(me, deadline, lambda: _signal.sigpending() & signals)
    return real(signals, *[0] * len(timeout))


def install(clock: "SimulatedClock") -> None:
    def get_alarm() -> tuple[float, float]:
        due, interval = clock.alarm or (now_ticks(), 0)
        return (due - now_ticks()) / TICKS_PER_SECOND, interval / TICKS_PER_SECOND

    def setitimer(real: Function, which: int, seconds: float, interval: float = 0) -> Any:
        if which != _signal.ITIMER_REAL or seconds < 0:
            return real(which, seconds, interval)
        previous = get_alarm()
        clock.set_alarm((now_ticks() + to_ticks(seconds), to_ticks(interval) if interval else 0) if seconds else None)
        return previous

    def alarm(_: Function, seconds: int) -> int:
        left = _signal.setitimer(_signal.ITIMER_REAL, seconds)[0]
        return max(1, round(left)) if left else 0

    def send_signal(real: Function, *args: Any) -> None:
        real(*args)
        clock.disturbed()

    def timerfd_create(real: Function, *args: Any, **kwargs: Any) -> Any:
        clock.send(RealTimer("a timerfd"))
        return real(*args, **kwargs)

    replace_function(_signal, "signal", _signal_)
    replace_function(_signal, "getsignal", _getsignal)
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    replace_function(_signal, "setitimer", setitimer)
    replace_function(
        _signal, "getitimer", lambda real, which: get_alarm() if which == _signal.ITIMER_REAL else real(which)
    )
    replace_function(_signal, "alarm", alarm)
    replace_function(_signal, "pause", _pause)
    for name in ("sigwait", "sigwaitinfo", "sigtimedwait"):
        replace_function(_signal, name, _sigwait)
    for name in ("pthread_kill", "pidfd_send_signal"):
        if name != "pidfd_send_signal" or hasattr(_signal, name):  # a build for old kernels lacks it
            replace_function(_signal, name, send_signal)
    if sys.version_info >= (3, 13):
        replace_function(os, "timerfd_create", timerfd_create)
