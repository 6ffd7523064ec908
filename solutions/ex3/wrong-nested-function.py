# expect: unpicklable
from multiprocessing import Pool

from workload import crunch


def crunch_all(jobs):
    def work(job):
        return crunch(job)

    with Pool() as pool:
        return pool.map(work, jobs)  # here
