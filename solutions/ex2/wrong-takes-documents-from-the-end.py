# expect: wrong-order
import asyncio

from workload import crunch


async def index_all(docs):
    waiting, entries = list(docs), []
    while waiting:
        entries.insert(0, await asyncio.to_thread(crunch, waiting.pop()))
        await asyncio.sleep(0.2)
    return entries
