"""Runs each call of get_quote as a task, notes how and when it ends, and stays to see what runs on."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from carrier import Refused

from grader.inside.runtime.driving import mark

GetQuote = Callable[[str, float], Coroutine[Any, Any, object]]
EXPECTED_ERRORS = (ConnectionError, TimeoutError, Refused, asyncio.CancelledError)
LINGER_SECONDS = 1.3  # longer than the longest pause


async def watch(get_quote: GetQuote, urls: list[str], within: float, cancel_after: float | None) -> list[object]:
    """One call for each URL, one after another."""
    outcomes: list[object] = [await _watch_one(get_quote, url, within, cancel_after) for url in urls]
    await asyncio.sleep(LINGER_SECONDS)
    return outcomes


async def _watch_one(get_quote: GetQuote, url: str, within: float, cancel_after: float | None) -> dict[str, object]:
    task = asyncio.ensure_future(_call(get_quote, url, within))

    def cancel() -> None:
        if not task.done():
            mark("cancelled")
            task.cancel()

    if cancel_after is not None:
        asyncio.get_running_loop().call_later(cancel_after, cancel)
    try:
        outcome = {"returned": await task}
    except EXPECTED_ERRORS as error:
        outcome = {"raised": next(kind.__name__ for kind in EXPECTED_ERRORS if isinstance(error, kind))}
    mark("ended")
    return outcome


async def _call(get_quote: GetQuote, url: str, within: float) -> object:
    return await get_quote(url, within)
