"""Sleeping, and every way to read the time."""

import _datetime
import itertools
import math
import os
import time
from typing import Any

from grader.inside.runtime.patching import Function, replace_function, set_on_type, when_imported
from grader.inside.runtime.simulation.spinning import note_clock_reading, note_computing, sleep
from grader.inside.settings import TICKS_PER_SECOND

UPTIME_NS = 1000 * 10**9
EPOCH_NS = 1_893_456_000 * 10**9  # 2030-01-01, so that dates are the same in every run
NS_PER_TICK = 10**9 // TICKS_PER_SECOND

# Each reading adds a nanosecond: code that waits for `now > deadline` hangs on a clock that stands still.
_readings = itertools.count()
_last_wall_seconds = 0.0


def _elapsed_ns() -> int:
    return note_clock_reading() * NS_PER_TICK + next(_readings)


def _wall_seconds() -> float:
    """A float this large cannot show a nanosecond, yet code divides by the time that has passed."""
    global _last_wall_seconds
    _last_wall_seconds = max((EPOCH_NS + _elapsed_ns()) / 1e9, math.nextafter(_last_wall_seconds, math.inf))
    return _last_wall_seconds


def _clock_ns(clock: int) -> int | None:
    if clock in (time.CLOCK_REALTIME, time.CLOCK_TAI):
        return EPOCH_NS + _elapsed_ns()
    if clock in (time.CLOCK_MONOTONIC, time.CLOCK_MONOTONIC_RAW, time.CLOCK_BOOTTIME):
        return UPTIME_NS + _elapsed_ns()
    return None


def _cpu_clock(real: Function, *args: int) -> Any:
    """CPU clocks stay real, and a loop that watches one is burning CPU on purpose."""
    note_computing()
    return real(*args)


def _at_now(real: Function, seconds: float | None = None) -> Any:
    return real(_wall_seconds() if seconds is None else seconds)


def _formatted_now(fixed_arguments: int) -> Function:
    return lambda real, *args: real(*args) if len(args) > fixed_arguments else real(*args, time.localtime())


def _patch_time(time: Any) -> None:
    replace_function(time, "sleep", sleep)
    for name in ("monotonic", "perf_counter"):
        replace_function(time, name, lambda _: (UPTIME_NS + _elapsed_ns()) / 1e9)
        replace_function(time, f"{name}_ns", lambda _: UPTIME_NS + _elapsed_ns())
    replace_function(time, "time_ns", lambda _: EPOCH_NS + _elapsed_ns())
    replace_function(time, "time", lambda _: _wall_seconds())
    replace_function(time, "clock_gettime_ns", lambda real, id: _clock_ns(id) or _cpu_clock(real, id))
    replace_function(time, "clock_gettime", lambda _, id: time.clock_gettime_ns(id) / 1e9)
    for name in ("process_time", "process_time_ns", "thread_time", "thread_time_ns"):
        replace_function(time, name, _cpu_clock)
    for name in ("localtime", "gmtime", "ctime"):
        replace_function(time, name, _at_now)
    replace_function(time, "asctime", _formatted_now(0))
    replace_function(time, "strftime", _formatted_now(1))


def install() -> None:
    when_imported("time", _patch_time)
    replace_function(os, "times", lambda real: os.times_result((*real()[:4], time.monotonic())))

    def now(cls: Any, tz: object = None) -> Any:
        return cls.fromtimestamp(_wall_seconds(), tz)

    def utcnow(cls: Any) -> Any:
        return cls.now(_datetime.UTC).replace(tzinfo=None)

    def today(cls: Any) -> Any:
        return cls.fromtimestamp(_wall_seconds())

    set_on_type(_datetime.datetime, "now", classmethod(now))
    set_on_type(_datetime.datetime, "utcnow", classmethod(utcnow))
    set_on_type(_datetime.date, "today", classmethod(today))
