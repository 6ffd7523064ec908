# expect: sequential
from multiprocessing import Pool

from workload import crunch


def crunch_all(jobs):
    with Pool() as pool:
        return [pool.apply(crunch, (job,)) for job in jobs]  # here
