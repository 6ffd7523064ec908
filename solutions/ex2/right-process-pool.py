"""Each document goes to another process, which does not even compete with the loop for the GIL."""

import asyncio
from concurrent.futures import ProcessPoolExecutor

from workload import crunch

REST_SECONDS = 0.2


async def index_all(docs: list[str]) -> list[str]:
    loop = asyncio.get_running_loop()
    pool = ProcessPoolExecutor(max_workers=1)
    entries: list[str] = []
    try:
        for doc in docs:
            if entries:
                await asyncio.sleep(REST_SECONDS)
            entries.append(await loop.run_in_executor(pool, crunch, doc))
    finally:
        # After a cancellation, `with` would block the loop until the document had ended.
        pool.shutdown(wait=False, cancel_futures=True)
    return entries
