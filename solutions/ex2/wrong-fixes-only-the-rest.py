# expect: loop-blocked
import asyncio

from workload import crunch


async def index_one(doc):
    return crunch(doc)  # here


async def index_all(docs):
    entries = []
    for doc in docs:
        entries.append(await asyncio.create_task(index_one(doc)))
        await asyncio.sleep(0.2)
    return entries
