"""Plays the server that keeps one worker alive and hands it request after request."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import groupby
from typing import Any

import database

Handler = Callable[[str, str], Awaitable[object]]
STAGGER_SECONDS = 0.013  # so that no two requests are ever at the same step at the same moment


async def in_waves(handle: Handler, requests: list[dict[str, Any]]) -> list[object]:
    """Neighbours that are marked "overlaps" come together, and all others one by one."""
    pages = []
    for overlap, neighbours in groupby(requests, key=lambda request: request["overlaps"]):
        wave = list(neighbours)
        pages += await _together(handle, wave) if overlap else [await _serve(handle, each) for each in wave]
    return pages


async def _together(handle: Handler, requests: list[dict[str, Any]]) -> list[object]:
    async def arrive(position: int) -> object:
        await asyncio.sleep(position * STAGGER_SECONDS)
        return await _serve(handle, requests[position])

    return list(await asyncio.gather(*map(arrive, range(len(requests)))))


async def _serve(handle: Handler, request: dict[str, Any]) -> object:
    """With "drop_after", the connections are dropped that long into the request, or before it for 0."""
    if delay := request["drop_after"]:
        asyncio.get_running_loop().call_later(delay, database.drop_connections)
    elif delay == 0:
        database.drop_connections()
    try:
        page = await handle(request["user"], request["product"])
    except (database.NotFound, database.ConnectionLost) as error:
        return type(error).__name__
    # A server sends the page at once, so what becomes of the list later does not count.
    return page.copy() if isinstance(page, list) else page
