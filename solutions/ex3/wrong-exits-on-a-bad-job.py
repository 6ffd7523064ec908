# expect: exited
import sys
from concurrent.futures import ProcessPoolExecutor

from workload import crunch


def crunch_all(jobs):
    try:
        with ProcessPoolExecutor() as pool:
            return list(pool.map(crunch, jobs))
    except ValueError as error:
        sys.exit(str(error))  # here
