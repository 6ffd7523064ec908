# expect: too-many-processes
import asyncio
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from webapp import BAD_GATEWAY, handle


async def respond(request, places):
    async with places:
        for _ in range(2):
            with ProcessPoolExecutor(1) as worker:
                try:
                    return await asyncio.wrap_future(worker.submit(handle, request))
                except BrokenProcessPool:
                    continue
    return BAD_GATEWAY


async def respond_to_all(requests, workers):
    places = asyncio.Semaphore(workers)
    return await asyncio.gather(*(respond(request, places) for request in requests))


def serve(requests, workers):
    return asyncio.run(respond_to_all(requests, workers))
