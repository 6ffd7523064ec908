# expect: forbidden-import
from joblib import Parallel, delayed  # here
from workload import crunch


def crunch_all(jobs):
    return Parallel(n_jobs=-1)(delayed(crunch)(job) for job in jobs)
