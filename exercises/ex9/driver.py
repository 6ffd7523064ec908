"""Plays the server that keeps one worker alive and hands it request after request."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import database

Handler = Callable[[str, str], Awaitable[object]]
STAGGER_SECONDS = 0.013  # so that no two requests are ever at the same step at the same moment


async def one_by_one(handle: Handler, requests: list[dict[str, Any]]) -> list[object]:
    """With "drop_after", the connections are dropped that long into the request, or before it for 0."""
    pages = []
    for request in requests:
        if delay := request.get("drop_after"):
            asyncio.get_running_loop().call_later(delay, database.drop_connections)
        elif delay == 0:
            database.drop_connections()
        pages.append(await _serve(handle, request))
    return pages


async def together(handle: Handler, requests: list[dict[str, Any]]) -> list[object]:
    async def arrive(position: int) -> object:
        await asyncio.sleep(position * STAGGER_SECONDS)
        return await _serve(handle, requests[position])

    return list(await asyncio.gather(*map(arrive, range(len(requests)))))


async def _serve(handle: Handler, request: dict[str, Any]) -> object:
    try:
        page = await handle(request["user"], request["product"])
    except (database.NotFound, database.ConnectionLost) as error:
        return type(error).__name__
    # A server sends the page at once, so what becomes of the list later does not count.
    return page.copy() if isinstance(page, list) else page
