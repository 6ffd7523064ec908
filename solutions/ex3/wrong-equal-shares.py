# expect: unbalanced
from multiprocessing import Pool

from workload import crunch


def crunch_all(jobs):
    with Pool(4) as pool:
        return pool.map(crunch, jobs, chunksize=max(1, len(jobs) // 4))  # here
