# expect: missing
import asyncio

from workload import crunch


async def index_all_async(docs):
    entries = []
    for doc in docs:
        entries.append(await asyncio.to_thread(crunch, doc))
        await asyncio.sleep(0.2)
    return entries
