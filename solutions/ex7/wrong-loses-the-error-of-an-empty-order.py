# expect: error-swallowed
import asyncio

from shop import load_address, load_parcel, request_rate


async def get_rate(address, parcel):
    loop, outcomes = asyncio.get_running_loop(), asyncio.Queue()
    request_rate(address, parcel, lambda *outcome: loop.call_soon_threadsafe(outcomes.put_nowait, outcome))
    error, rate = await outcomes.get()
    if error:
        raise error
    return rate


async def quote(customer, items):
    address = asyncio.create_task(asyncio.to_thread(load_address, customer))

    async def rate_of(item):
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await address, parcel)

    rates = await asyncio.gather(*map(rate_of, items))
    await asyncio.wait([address])
    return rates  # here
