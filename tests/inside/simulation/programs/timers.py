"""Each case lets the given time pass, by one kind of timer."""

import asyncio
import os
import sched
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress


class _Rang(Exception):
    pass


def _raise_on_alarm():
    def ring(*_):
        raise _Rang

    signal.signal(signal.SIGALRM, ring)


def _interrupted(seconds, wait):
    _raise_on_alarm()
    signal.alarm(seconds)
    with suppress(_Rang):
        wait()


def _alarm_remainders():
    signal.alarm(10)
    time.sleep(4)
    remainders = [signal.getitimer(signal.ITIMER_REAL)[0], signal.alarm(0), signal.alarm(0)]
    time.sleep(20)  # the alarm would kill the process, had it not been withdrawn
    return remainders


def _errors_of_bad_sleeps():
    errors = []
    for seconds in (-1, "1", None, float("nan")):
        try:
            time.sleep(seconds)
        except (TypeError, ValueError) as error:
            errors.append(type(error).__name__)
    return errors


def sleep(seconds):
    time.sleep(seconds)


def many_short_sleeps(seconds):
    for _ in range(100):
        time.sleep(seconds / 100)


def select_on_nothing(seconds):
    select.select([], [], [], seconds)


def asyncio_sleep(seconds):
    asyncio.run(asyncio.sleep(seconds))


def loop_call_at(seconds):
    loop = asyncio.new_event_loop()
    loop.call_at(loop.time() + seconds, loop.stop)
    loop.run_forever()


def scheduler(seconds):
    events = sched.scheduler()
    events.enter(seconds, 0, list)
    events.run()


def scheduler_by_time_of_day(seconds):
    events = sched.scheduler(time.time)
    events.enterabs(time.time() + seconds, 0, list)
    events.run()


def timer_thread(seconds):
    timer = threading.Timer(seconds, list)
    timer.start()
    timer.join()


def cancelled_timer_thread(seconds):
    timer = threading.Timer(seconds * 2, list)
    timer.start()
    threading.Timer(seconds, timer.cancel).start()
    timer.join()


def alarm_ends_a_pause(seconds):
    _interrupted(seconds, signal.pause)


def alarm_ends_a_sleep(seconds):
    _interrupted(seconds, lambda: time.sleep(seconds * 2))


def alarm_ends_a_timed_lock_wait(seconds):
    _interrupted(seconds, lambda: threading.Event().wait(seconds * 2))


def alarm_ends_a_select(seconds):
    _interrupted(seconds, lambda: select.select([], [], [], seconds * 2))


def sleep_goes_on_after_a_handled_alarm(seconds):
    signal.signal(signal.SIGALRM, lambda *_: None)
    signal.alarm(1)
    time.sleep(seconds)


def repeating_itimer(seconds):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, seconds / 2, seconds / 8)
    for _ in range(5):
        signal.sigwait([signal.SIGALRM])


async def alarm_on_the_loop(seconds):
    rang = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGALRM, rang.set)
    signal.alarm(seconds)
    await rang.wait()


def sleep_in_a_raw_fork(seconds):
    if not (child := os.fork()):
        time.sleep(seconds)
        os._exit(0)
    os.waitpid(child, 0)


def sleep_in_an_orphan(seconds):
    reader, writer = os.pipe()
    if not os.fork():
        if not os.fork():
            time.sleep(seconds)
        os._exit(0)
    os.close(writer)
    os.read(reader, 1)


def sleep_in_another_python(seconds):
    subprocess.run([sys.executable, "-c", f"import time; time.sleep({seconds})"], check=True)
