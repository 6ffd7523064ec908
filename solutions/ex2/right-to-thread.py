"""Each document goes to a thread. The steps between them stay on the loop, where they can be cancelled."""

import asyncio

from workload import crunch

REST_SECONDS = 0.2


async def index_all(docs: list[str]) -> list[str]:
    entries: list[str] = []
    for doc in docs:
        if entries:
            await asyncio.sleep(REST_SECONDS)
        entries.append(await asyncio.to_thread(crunch, doc))
    return entries
