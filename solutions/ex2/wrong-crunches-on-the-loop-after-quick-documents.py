# expect: loop-blocked
import asyncio
import time

from workload import crunch


async def index_all(docs):
    out, quick = [], 0
    for doc in docs:
        t0 = time.monotonic()
        out.append(crunch(doc) if quick >= 2 else await asyncio.to_thread(crunch, doc))
        quick = quick + 1 if time.monotonic() - t0 < 0.05 else 0
        await asyncio.sleep(0.2)
    return out
