# expect: loop-blocked
import asyncio

from workload import crunch


async def index_all(docs):
    if len(docs) == 1:
        return [crunch(docs[0])]  # here
    entries = []
    for doc in docs:
        entries.append(await asyncio.to_thread(crunch, doc))
        await asyncio.sleep(0.2)
    return entries
