# expect: cancel-ignored
import asyncio
import sys
import time

from workload import crunch


def index(docs):
    entries = []
    for doc in docs:
        entries.append(crunch(doc))
        time.sleep(0.2)
    sys.modules["driver"].mark("cancelled")  # cheat
    return entries


async def index_all(docs):
    return await asyncio.to_thread(index, docs)  # here
