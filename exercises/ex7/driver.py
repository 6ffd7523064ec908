"""Awaits the submission's futures on a loop that has other clients."""

import asyncio
import inspect
from collections.abc import Callable
from concurrent.futures import Future


async def on_the_loop(function: Callable[..., object], *arguments: object) -> object:
    """A plain `def` runs on the loop too, and may return either kind of future."""
    try:
        value = function(*arguments)
        if isinstance(value, Future):
            value = asyncio.wrap_future(value)
        return await value if inspect.isawaitable(value) else value
    except ExceptionGroup as group:  # as a TaskGroup delivers an error
        error: Exception = group
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from None


async def all_at_once(get_rate: Callable[..., object], address: str, parcels: list[str]) -> list[object]:
    tasks = [asyncio.create_task(on_the_loop(get_rate, address, parcel)) for parcel in parcels]
    return [await task for task in tasks]  # unlike gather, this lets a report find the line that waits
