"""Runs index_all as one task of a loop that has other clients."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress

from grader.inside.runtime.driving import mark

IndexAll = Callable[[list[str]], object]


async def on_the_loop(index_all: IndexAll, docs: list[str]) -> object:
    """A plain `def` runs on the loop too, and so blocks it."""
    entries = index_all(docs)
    return await entries if inspect.isawaitable(entries) else entries


async def in_rounds(index_all: IndexAll, *rounds: list[list[str]]) -> list[object]:
    """The calls of one round overlap."""
    results: list[object] = []
    for calls in rounds:
        results += await asyncio.gather(*(on_the_loop(index_all, docs) for docs in calls))
    return results


async def cancel_at(index_all: IndexAll, docs: list[str], timer: Callable[[], Awaitable[None]], linger: float) -> None:
    """Only the suite knows when its timer will end."""
    task = asyncio.create_task(on_the_loop(index_all, docs))

    async def cancel() -> None:
        await timer()
        if task.cancel():
            mark("cancelled")

    cancelling = asyncio.create_task(cancel())
    with suppress(asyncio.CancelledError):
        await task
    await cancelling
    await asyncio.sleep(linger)


async def cancel_one_of_three(
    index_all: IndexAll, docs: list[str], timer: Callable[[], Awaitable[None]], beside: list[str], later: list[str]
) -> list[object]:
    """One call runs beside the one that is cancelled, and another begins as soon as that has ended."""
    cancelling = asyncio.create_task(cancel_at(index_all, docs, timer, linger=0))
    await asyncio.sleep(0.1)
    other = asyncio.create_task(on_the_loop(index_all, beside))
    await cancelling
    return list(await asyncio.gather(other, on_the_loop(index_all, later)))
