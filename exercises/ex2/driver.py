"""Runs index_all as one task of a loop that has other clients."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress

from grader.inside.runtime.driving import mark

IndexAll = Callable[[list[str]], object]
LINGER_SECONDS = 3  # long enough for work that was not stopped to show itself


async def on_the_loop(index_all: IndexAll, docs: list[str]) -> object:
    """A plain `def` runs on the loop too, and so blocks it."""
    entries = index_all(docs)
    return await entries if inspect.isawaitable(entries) else entries


async def cancel_after(index_all: IndexAll, docs: list[str], seconds: float) -> None:
    task = asyncio.create_task(on_the_loop(index_all, docs))

    def cancel() -> None:
        if not task.done():
            mark("cancelled")
            task.cancel()

    asyncio.get_running_loop().call_later(seconds, cancel)
    with suppress(asyncio.CancelledError):
        await task
    await asyncio.sleep(LINGER_SECONDS)
