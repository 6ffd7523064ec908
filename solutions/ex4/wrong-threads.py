# expect: one-process
from concurrent.futures import ThreadPoolExecutor

from webapp import handle


def serve(requests, workers):
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(handle, requests))
