# expect: raised
import multiprocessing

from workload import crunch


def crunch_all(jobs):
    multiprocessing.set_start_method("fork")  # here
    with multiprocessing.Pool() as pool:
        return pool.map(crunch, jobs, chunksize=1)
