"""Puts this interpreter on the simulated clock."""

import atexit
import os

from grader.inside.runtime.patching import restore_types
from grader.inside.runtime.simulation import (
    accesses,
    chance,
    files,
    gevent_loop,
    locks,
    page,
    processes,
    readings,
    signals,
    spinning,
    threads,
)
from grader.inside.runtime.simulation.clock import SimulatedClock
from grader.inside.runtime.simulation.scheduler import scheduler
from grader.inside.runtime.simulation.steps import recorder


def install() -> SimulatedClock:
    clock = SimulatedClock()
    page.page()
    scheduler.idle, scheduler.on_turn, recorder.report = clock.idle, recorder.on_turn, clock.queue_report
    threads.on_start.append(clock.started_thread)
    files.on_connect.append(clock.connected)
    for part in (readings, spinning, accesses, locks, threads, files, chance, gevent_loop):
        part.install()
    processes.install(clock)
    signals.install(clock)
    os.register_at_fork(after_in_child=clock.leave)
    atexit.register(restore_types)  # it is registered first, so it runs last
    atexit.register(recorder.start, 0, explain=False)  # or a file that it keeps alive would not be flushed
    return clock
