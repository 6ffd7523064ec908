"""Plays the web server that keeps one worker alive and hands it request after request."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from database import ConnectionLost, NotFound

Handler = Callable[[str, str], Awaitable[object]]
Request = tuple[str, str, float]  # the user, the product, and the earliest time at which it arrives


async def in_waves(handle: Handler, waves: list[list[Request]], log_error: Callable[[Exception], None]) -> list[object]:
    """The requests of a wave overlap, and the next wave waits for them. Returns each one's page or error."""
    began = time.monotonic()

    async def serve(user: str, product: str, arrival: float) -> object:
        if (delay := began + arrival - time.monotonic()) > 0:
            await asyncio.sleep(delay)
        try:
            page = await handle(user, product)
        except NotFound:
            return {"raised": "NotFound"}
        except ConnectionLost as error:
            log_error(error)
            return {"raised": "ConnectionLost"}
        # A server sends the page at once, so what becomes of the list later does not count.
        return page.copy() if isinstance(page, list) else page

    pages = []
    for wave in waves:
        pending = [serve(*request) for request in wave]
        pages += await asyncio.gather(*pending) if len(wave) > 1 else [await pending[0]]
    return pages
