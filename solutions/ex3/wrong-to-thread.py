# expect: one-process
import asyncio

from workload import crunch


async def crunch_all(jobs):
    return await asyncio.gather(*(asyncio.to_thread(crunch, job) for job in jobs))  # here
