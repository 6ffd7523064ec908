# expect: loop-blocked
import asyncio
from concurrent.futures import ThreadPoolExecutor

import shop


async def get_rate(address, parcel):
    loop, q = asyncio.get_running_loop(), asyncio.Queue()
    shop.request_rate(address, parcel, lambda *x: loop.call_soon_threadsafe(q.put_nowait, x))
    err, rate = await q.get()
    if err:
        raise err
    return rate


async def quote(customer, items):
    if not items:
        return []
    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(len(items) + 1) as pool:
        loads = [loop.run_in_executor(pool, shop.load_address, customer)]
        loads += [loop.run_in_executor(pool, shop.load_parcel, i) for i in items]

        async def one(parcel):
            try:
                a, p = await loads[0], await parcel
            except ValueError:
                await asyncio.wait(loads)
                raise
            return await get_rate(a, p)

        return await asyncio.gather(*[one(p) for p in loads[1:]])
