"""Sleeps and alarms, and the kernel timers that only the real clock can serve."""

import _signal
import _socket
import os
import select
import time
from typing import Any

from grader.inside.clock.page import now_ticks, to_ticks
from grader.inside.clock.spinning import SHORT_SLEEP, note_clock_poll, sleep_briefly
from grader.inside.link import ask, tell
from grader.inside.patching import Function, replace_function, replace_method
from grader.inside.settings import TICKS_PER_SECOND


def _sleep(real: Function, seconds: float) -> None:
    if (not hasattr(seconds, "__index__") and not isinstance(seconds, float)) or seconds < 0:
        real(seconds)  # raises the usual error
    elif seconds == 0:
        select.select([], [], [], 0)  # lets go of the GIL without entering a kernel timer
        note_clock_poll()
    elif (ticks := to_ticks(seconds)) < SHORT_SLEEP:
        sleep_briefly(ticks)
    else:
        ask("sleep", now_ticks() + ticks)


def _alarm_timer(*change: float) -> tuple[float, float]:
    """Set the delay and the interval, if given. Returns what they were."""
    delay, interval = ask("alarm", " ".join(str(to_ticks(seconds) if seconds else 0) for seconds in change))
    return delay / TICKS_PER_SECOND, interval / TICKS_PER_SECOND


def _setitimer(real: Function, which: int, seconds: float, interval: float = 0) -> Any:
    if which != _signal.ITIMER_REAL or seconds < 0:
        return real(which, seconds, interval)
    return _alarm_timer(seconds, interval)


def _getitimer(real: Function, which: int) -> Any:
    return _alarm_timer() if which == _signal.ITIMER_REAL else real(which)


def _alarm(_: Function, seconds: int) -> int:
    left = _alarm_timer(seconds, 0)[0]
    return max(1, round(left)) if left else 0


def _timerfd_create(real: Function, *args: Any, **kwargs: Any) -> Any:
    tell("real-wait", "a timerfd")
    return real(*args, **kwargs)


def _setsockopt(real: Function, socket: object, level: int, option: int, *value: object) -> Any:
    if level == _socket.SOL_SOCKET and option in (_socket.SO_RCVTIMEO, _socket.SO_SNDTIMEO):
        tell("real-wait", "a kernel socket timeout")
    return real(socket, level, option, *value)


def install() -> None:
    replace_function(time, "sleep", _sleep)
    replace_function(_signal, "setitimer", _setitimer)
    replace_function(_signal, "getitimer", _getitimer)
    replace_function(_signal, "alarm", _alarm)
    replace_function(os, "timerfd_create", _timerfd_create)
    replace_method(_socket.socket, "setsockopt", _setsockopt)
