"""Each worker is an executor of one process, so that a death breaks nothing else."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from webapp import BAD_GATEWAY, handle

MAX_TRIES = 2


async def supervise(waiting: Iterator[tuple[int, str]], responses: list[str]) -> None:
    worker = ProcessPoolExecutor(max_workers=1)
    for position, request in waiting:
        for _ in range(MAX_TRIES):
            try:
                responses[position] = await asyncio.wrap_future(worker.submit(handle, request))
                break
            except BrokenProcessPool:
                worker.shutdown()
                worker = ProcessPoolExecutor(max_workers=1)
    worker.shutdown()


async def supervise_all(requests: list[str], workers: int) -> list[str]:
    responses, waiting = [BAD_GATEWAY] * len(requests), enumerate(requests)
    await asyncio.gather(*(supervise(waiting, responses) for _ in range(workers)))
    return responses


def serve(requests: list[str], workers: int) -> list[str]:
    return asyncio.run(supervise_all(requests, workers))
