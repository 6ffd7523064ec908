# expect: loop-blocked
import asyncio
from time import sleep

from workload import crunch


async def index_all(docs):
    loop = asyncio.get_running_loop()
    entries = []
    for doc in docs:
        entries.append(await loop.run_in_executor(None, crunch, doc))
        sleep(0.2)  # here
    return entries
