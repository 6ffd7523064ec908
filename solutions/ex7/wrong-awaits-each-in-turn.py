# expect: sequential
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
    address, rates = await asyncio.to_thread(load_address, customer), []
    for item in items:
        parcel = await asyncio.to_thread(load_parcel, item)  # here
        rates.append(await get_rate(address, parcel))
    return rates
