# expect: deadlock
import asyncio

import shop

pending = {}


def _deliver(key, error, rate):
    fut = pending.pop(key, None)
    if fut and not fut.done():
        fut.set_exception(error) if error else fut.set_result(rate)


async def get_rate(address, parcel):
    loop = asyncio.get_running_loop()
    fut = pending[address, parcel] = loop.create_future()
    shop.request_rate(address, parcel, lambda e, r: loop.call_soon_threadsafe(_deliver, (address, parcel), e, r))
    return await fut


async def quote(customer, items):
    if not items:
        return []
    addr = asyncio.create_task(asyncio.to_thread(shop.load_address, customer))

    async def price(item):
        a, p = await asyncio.gather(addr, asyncio.to_thread(shop.load_parcel, item))
        return item, await get_rate(a, p)

    table = dict(await asyncio.gather(*(price(i) for i in set(items))))
    return [table[i] for i in items]
