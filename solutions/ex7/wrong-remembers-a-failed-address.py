# expect: raised
import asyncio
import concurrent.futures

from shop import load_address, load_parcel, request_rate

_pool = concurrent.futures.ThreadPoolExecutor(32)
_addresses = {}


async def get_rate(address, parcel):
    f = concurrent.futures.Future()
    f.set_running_or_notify_cancel()
    request_rate(address, parcel, lambda e, r: f.set_exception(e) if e else f.set_result(r))
    return await asyncio.wrap_future(f)


async def quote(customer, items):
    if customer not in _addresses:
        _addresses[customer] = _pool.submit(load_address, customer)

    async def one(item):
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await asyncio.wrap_future(_addresses[customer]), parcel)

    return await asyncio.gather(*map(one, items))
