# expect: pause-skipped
import asyncio

from workload import crunch


async def index_all(docs):
    entries = []
    for doc in docs:
        entries.append(await asyncio.to_thread(crunch, doc))  # here
        if doc != docs[-1]:
            await asyncio.sleep(0.2)
    return entries
