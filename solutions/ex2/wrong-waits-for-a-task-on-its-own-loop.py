# expect: deadlock
import asyncio

from workload import crunch


async def index_all(docs):
    loop = asyncio.get_running_loop()
    entries = []
    for doc in docs:
        future = asyncio.run_coroutine_threadsafe(asyncio.to_thread(crunch, doc), loop)
        entries.append(future.result())  # here
        await asyncio.sleep(0.2)
    return entries
