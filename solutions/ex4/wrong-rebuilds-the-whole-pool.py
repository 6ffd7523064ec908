# expect: repeated-work
from concurrent.futures import ProcessPoolExecutor

from webapp import BAD_GATEWAY, handle


def serve(requests, workers):
    responses = {}
    for _ in range(2):
        with ProcessPoolExecutor(workers) as pool:
            futures = {request: pool.submit(handle, request) for request in requests if request not in responses}
        responses |= {request: future.result() for request, future in futures.items() if not future.exception()}
    return [responses.get(request, BAD_GATEWAY) for request in requests]
