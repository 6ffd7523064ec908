# expect: cancel-ignored
import asyncio

from workload import crunch


async def index_all(docs):
    entries = []
    for doc in docs:
        try:
            entries.append(await asyncio.to_thread(crunch, doc))
            await asyncio.sleep(0.2)
        except BaseException as error:  # here
            print(f"skipping {doc}: {error!r}")
    return entries
