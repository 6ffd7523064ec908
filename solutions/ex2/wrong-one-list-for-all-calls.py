# expect: wrong-result
import asyncio

from workload import crunch

entries = []


async def index_all(docs):
    entries.clear()
    for doc in docs:
        entries.append(await asyncio.to_thread(crunch, doc))
        await asyncio.sleep(0.2)
    return list(entries)  # here
