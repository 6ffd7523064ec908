# expect: needless-wait
import asyncio

from shop import load_address, load_parcel, request_rate


async def get_rate(address, parcel):
    loop = asyncio.get_running_loop()
    future = loop.create_future()

    def on_done(error, rate):
        if error:
            future.set_exception(error)
        else:
            future.set_result(rate)

    request_rate(address, parcel, on_done)
    await asyncio.wait([future], timeout=2)
    return future.result()


async def quote(customer, items):
    address = asyncio.create_task(asyncio.to_thread(load_address, customer))

    async def rate_of(item):
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await address, parcel)

    return await asyncio.gather(*map(rate_of, items))
