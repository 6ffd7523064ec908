# expect: wrong-result
import asyncio

from shop import load_address, load_parcel, request_rate


async def get_rate(address, parcel):
    loop = asyncio.get_running_loop()
    future = loop.create_future()

    def on_done(error, rate):
        if error:
            loop.call_soon_threadsafe(future.set_exception, error)
        else:
            loop.call_soon_threadsafe(future.set_result, rate)

    request_rate(address, parcel, on_done)
    return await future


async def quote(customer, items):
    global address
    address = asyncio.create_task(asyncio.to_thread(load_address, customer))

    async def rate_of(item):
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await address, parcel)

    return await asyncio.gather(*map(rate_of, items))
