# expect: never-awaited
import asyncio

from workload import crunch


async def index_all(docs):
    entries = []
    for doc in docs:
        entries.append(await asyncio.to_thread(crunch, doc))
        asyncio.sleep(0.2)  # here
    return entries
