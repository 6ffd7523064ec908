"""Every way to ask how many cores there are."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from workload import crunch


def core_counts():
    return [
        os.cpu_count(),
        getattr(os, "process_cpu_count", os.cpu_count)(),
        len(os.sched_getaffinity(0)),
        os.sysconf("SC_NPROCESSORS_ONLN"),
        multiprocessing.cpu_count(),
    ]


def core_counts_in_a_child(method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        return pool.submit(core_counts).result()


def crunch_in(kind, workers, jobs):
    with {"threads": ThreadPoolExecutor, "processes": ProcessPoolExecutor}[kind](workers) as pool:
        return list(pool.map(crunch, jobs))
