# expect: too-few-at-once
import os
from concurrent.futures import ProcessPoolExecutor

from workload import crunch


def crunch_all(jobs):
    with ProcessPoolExecutor(os.cpu_count() - 1) as pool:  # here
        return list(pool.map(crunch, jobs))
