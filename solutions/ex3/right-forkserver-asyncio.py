"""An event loop awaits the pool. A fork server is safe to use in a program that has threads."""

import asyncio
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from workload import crunch


async def crunch_all(jobs: list[str]) -> list[str]:
    loop = asyncio.get_running_loop()
    pool = ProcessPoolExecutor(mp_context=multiprocessing.get_context("forkserver"))
    try:
        return await asyncio.gather(*(loop.run_in_executor(pool, crunch, job) for job in jobs))
    finally:
        # After a failure, `with` would block the loop until the other jobs had ended.
        pool.shutdown(wait=False, cancel_futures=True)
