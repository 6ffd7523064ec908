# expect: needless-wait
import asyncio
from concurrent.futures import Future

from shop import load_address, load_parcel, request_rate


async def get_rate(address, parcel):
    outcome = Future()
    request_rate(
        address, parcel, lambda error, rate: outcome.set_exception(error) if error else outcome.set_result(rate)
    )
    return await asyncio.to_thread(outcome.result)  # here


async def quote(customer, items):
    address = asyncio.create_task(asyncio.to_thread(load_address, customer))

    async def rate_of(item):
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await address, parcel)

    return await asyncio.gather(*map(rate_of, items))
