# expect: loop-blocked
import asyncio
from concurrent.futures import ThreadPoolExecutor

from workload import crunch


async def index_all(docs):
    out = []
    with ThreadPoolExecutor(1) as p:
        for d in docs:
            out.append(await asyncio.get_running_loop().run_in_executor(p, crunch, d))
            await asyncio.sleep(0.2)
    return out
