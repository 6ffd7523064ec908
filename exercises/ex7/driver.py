"""Awaits the submission's futures on an event loop."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress

Function = Callable[..., object]


async def awaited(function: Function, *arguments: object) -> object:
    """A plain `def` runs on the loop too, and may return either kind of future."""
    value = function(*arguments)
    if isinstance(value, Future):
        value = asyncio.wrap_future(value)
    return await value if inspect.isawaitable(value) else value


async def in_waves(function: Function, *waves: list[list[object]]) -> list[object]:
    """One call for each list of arguments. The calls of a wave overlap, and the next wave waits for them."""
    return [result for wave in waves for result in await _all(awaited(function, *each) for each in wave)]


async def after_failures(quote: Function, customer: str, items: list[str]) -> object:
    """Two calls may fail, one for each load. The third has to work."""
    for _ in range(2):
        with suppress(Exception):
            await awaited(quote, customer, items)
        await asyncio.sleep(1)  # so that the next call does not overlap with a load that this one left behind
    return await awaited(quote, customer, items)


async def twice_each(get_rate: Function, address: str, parcels: list[str]) -> list[object]:
    """Each rate is passed on as the parcel of a second call, which shows the judge when it came."""

    async def twice(parcel: str) -> object:
        return await awaited(get_rate, address, await awaited(get_rate, address, parcel))

    return await _all(map(twice, parcels))


async def _all(calls: Iterable[Awaitable[object]]) -> list[object]:
    tasks = [asyncio.ensure_future(call) for call in calls]
    return [await task for task in tasks]  # unlike gather, this lets a report find the line that waits
