# expect: deadlock
from multiprocessing import Pool

from webapp import handle


def serve(requests, workers):
    with Pool(workers) as pool:
        return pool.map(handle, requests, chunksize=1)  # here
