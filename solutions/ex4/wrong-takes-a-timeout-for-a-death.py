# expect: needless-wait
from multiprocessing import Pool, TimeoutError

from webapp import BAD_GATEWAY, handle


def collect(pool, request, first_try):
    try:
        return first_try.get(timeout=4)  # here
    except TimeoutError:
        try:
            return pool.apply_async(handle, (request,)).get(timeout=4)
        except TimeoutError:
            return BAD_GATEWAY


def serve(requests, workers):
    with Pool(workers) as pool:
        tries = [pool.apply_async(handle, (request,)) for request in requests]
        return [collect(pool, *each) for each in zip(requests, tries, strict=True)]
