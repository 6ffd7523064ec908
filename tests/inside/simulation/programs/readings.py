"""Each case reads one clock, in seconds."""

import asyncio
import calendar
import logging
import os
import time
import timeit
from datetime import UTC, date, datetime


def _before_and_after_a_sleep(case, seconds):
    before = globals()[case]()
    time.sleep(seconds)
    return [before, globals()[case]()]


def _todays_date():
    return [date.today().isoformat(), time.strftime("%Y-%m-%d", time.localtime(time.time()))]


def _cpu_clocks_across_a_sleep(seconds):
    clocks = [time.process_time, time.thread_time, lambda: time.clock_gettime(time.CLOCK_PROCESS_CPUTIME_ID)]
    before = [clock() for clock in clocks]
    time.sleep(seconds)
    return [clock() - reading for clock, reading in zip(clocks, before, strict=True)]


def _successive_readings():
    return [time.monotonic_ns() for _ in range(5)]


def time_time():
    return time.time()


def time_ns():
    return time.time_ns() / 1e9


def monotonic():
    return time.monotonic()


def monotonic_ns():
    return time.monotonic_ns() / 1e9


def perf_counter():
    return time.perf_counter()


def perf_counter_ns():
    return time.perf_counter_ns() / 1e9


def clock_gettime_realtime():
    return time.clock_gettime(time.CLOCK_REALTIME)


def clock_gettime_monotonic():
    return time.clock_gettime(time.CLOCK_MONOTONIC)


def clock_gettime_monotonic_raw():
    return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)


def clock_gettime_ns_boottime():
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME) / 1e9


def localtime():
    return time.mktime(time.localtime())


def gmtime():
    return calendar.timegm(time.gmtime())


def ctime():
    return time.mktime(time.strptime(time.ctime()))


def asctime():
    return time.mktime(time.strptime(time.asctime()))


def strftime():
    return time.mktime(time.strptime(time.strftime("%c"), "%c"))


def os_times():
    return os.times().elapsed


def timeit_timer():
    return timeit.default_timer()


def datetime_now():
    return datetime.now().timestamp()


def datetime_now_in_a_zone():
    return datetime.now(UTC).timestamp()


def datetime_utcnow():
    return datetime.utcnow().replace(tzinfo=UTC).timestamp()


def datetime_today():
    return datetime.today().timestamp()


def datetime_subclass():
    class Moment(datetime):
        pass

    return Moment.now().timestamp()


def logging_created():
    return logging.makeLogRecord({}).created


def logging_relative_created():
    return logging.makeLogRecord({}).relativeCreated / 1000


def logging_asctime():
    text = logging.Formatter("%(asctime)s").format(logging.makeLogRecord({}))
    return datetime.strptime(text, "%Y-%m-%d %H:%M:%S,%f").timestamp()


def event_loop_time():
    with asyncio.Runner() as runner:
        return runner.get_loop().time()
