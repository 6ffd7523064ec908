# expect: spinning
import asyncio

from shop import load_address, load_parcel, request_rate


async def get_rate(address, parcel):
    outcome = []
    request_rate(address, parcel, lambda *arguments: outcome.extend(arguments))
    while not outcome:
        await asyncio.sleep(0.03)  # here
    error, rate = outcome
    if error:
        raise error
    return rate


async def quote(customer, items):
    address = asyncio.create_task(asyncio.to_thread(load_address, customer))

    async def rate_of(item):
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await address, parcel)

    return await asyncio.gather(*map(rate_of, items))
