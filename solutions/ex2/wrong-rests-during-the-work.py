# expect: pause-skipped
import asyncio

from workload import crunch


async def index_all(docs):
    entries = []
    for doc in docs:
        entry, _ = await asyncio.gather(asyncio.to_thread(crunch, doc), asyncio.sleep(0.2))
        entries.append(entry)
    return entries
