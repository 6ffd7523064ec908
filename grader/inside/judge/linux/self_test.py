"""Before it judges anyone, the judge proves on a known program that it can see idleness and count threads.

An emulated processor has the system call numbers of another, and some sandboxes imitate /proc only in part.
"""

import os
import time
from functools import cache

from grader.inside.judge.linux import procfs, threads
from grader.inside.judge.linux.idleness import Idleness

KNOWN_THREADS = 3  # see runtime/zygote.py
TIMEOUT_SECONDS = 2  # of our own CPU time, so that a busy machine does not fail the test


@cache
def why_no_simulation(zygote: int) -> str:
    """The zygote starts the known program when it starts, and ends it when we answer."""
    os.read(zygote, 1)
    give_up = time.process_time() + TIMEOUT_SECONDS
    try:
        while time.process_time() < give_up:
            for table in sorted(threads.SYSTEM_CALLS, key=lambda machine: machine != os.uname().machine):
                threads.use_system_calls_of(table)
                if (census := _census()) is not None:
                    return "" if census == (KNOWN_THREADS, 1, "") else "This system does not show each thread"
            os.sched_yield()
        return "This system does not show what threads wait for"
    except OSError:
        return "This system does not show what threads wait for"
    finally:
        os.write(zygote, b".")


def _census() -> tuple[int, int, str] | None:
    idleness = Idleness(procfs.own_children())
    procfs.read(f"/proc/{procfs.own_children()[0]}/syscall")
    try:
        return idleness.census() if idleness.at_rest() else None
    finally:
        idleness.close()
