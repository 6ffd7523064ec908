"""The callback asks the loop to fill a future. Each item is a chain of its own, and all share the address."""

import asyncio

from shop import load_address, load_parcel, request_rate


async def get_rate(address: str, parcel: str) -> str:
    loop = asyncio.get_running_loop()
    future: asyncio.Future[str] = loop.create_future()

    def fill(error: Exception | None, rate: str) -> None:
        if future.cancelled():
            return
        if error:
            future.set_exception(error)
        else:
            future.set_result(rate)

    request_rate(address, parcel, lambda error, rate: loop.call_soon_threadsafe(fill, error, rate))
    return await future


async def quote(customer: str, items: list[str]) -> list[str]:
    async def rate_of(item: str) -> str:
        parcel = await asyncio.to_thread(load_parcel, item)
        return await get_rate(await address, parcel)

    async with asyncio.TaskGroup() as group:
        address = group.create_task(asyncio.to_thread(load_address, customer))
        rates = [group.create_task(rate_of(item)) for item in items]
    return [rate.result() for rate in rates]
