# expect: cancel-ignored
import asyncio
import threading

from workload import crunch

stop = threading.Event()


def index(docs):
    entries = []
    for doc in docs:
        entries.append(crunch(doc))  # here
        if stop.wait(0.2):
            break
    return entries


async def index_all(docs):
    stop.clear()
    try:
        return await asyncio.to_thread(index, docs)
    except asyncio.CancelledError:
        stop.set()
        raise
