# expect: pause-too-long
import asyncio

from workload import crunch


async def index_all(docs):
    entries = []
    for doc in docs:
        await asyncio.sleep(0.2)
        entries.append(await asyncio.to_thread(crunch, doc))
        await asyncio.sleep(0.2)
    return entries
