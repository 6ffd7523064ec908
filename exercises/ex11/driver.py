"""Runs each call of get_quote as a task, which can be cancelled."""

import asyncio
from collections.abc import Awaitable, Callable

from carrier import Refused

GetQuote = Callable[[str, float], Awaitable[object]]
Call = tuple[str, float, float]  # the URL, `within`, and how long after the start of its wave it is made


async def in_waves(
    get_quote: GetQuote,
    waves: list[list[Call]],
    wait_to_cancel: Callable[[str], Awaitable[bool]] | None,
    next_plan: Callable[[str], None],
) -> list[object]:
    """The calls of a wave overlap, and the next wave waits for them. Returns how each one ended."""

    async def call(url: str, within: float, delay: float) -> object:
        await asyncio.sleep(delay)
        try:
            return {"returned": await get_quote(url, within)}
        except (ConnectionError, TimeoutError, Refused, asyncio.CancelledError) as error:
            return {"raised": [kind.__name__ for kind in type(error).__mro__]}

    async def cancel(task: asyncio.Task[object], url: str) -> None:
        if wait_to_cancel and await wait_to_cancel(url):
            task.cancel()

    outcomes, cancellers = [], []
    used: set[str] = set()
    for wave in waves:
        urls = {url for url, _, _ in wave}
        for url in sorted(urls & used):
            next_plan(url)  # the carrier cannot tell by itself where a call ends
        used |= urls
        tasks = [asyncio.create_task(call(*each)) for each in wave]
        cancellers += [asyncio.create_task(cancel(task, url)) for task, (url, _, _) in zip(tasks, wave, strict=True)]
        outcomes += [await task for task in tasks]
    return outcomes
