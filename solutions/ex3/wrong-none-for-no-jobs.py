# expect: wrong-result
from concurrent.futures import ProcessPoolExecutor

from workload import crunch


def crunch_all(jobs):
    if not jobs:
        return None
    with ProcessPoolExecutor() as pool:
        return list(pool.map(crunch, jobs))
