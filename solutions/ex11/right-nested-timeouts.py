"""One timeout around each attempt, and another around all of them."""

import asyncio

from carrier import request_quote

ATTEMPT_SECONDS = 1.0
PAUSES = [0.2, 0.4, 0.8]


async def attempt(url: str) -> str:
    async with asyncio.timeout(ATTEMPT_SECONDS):
        return await request_quote(url)


async def get_quote(url: str, within: float) -> str:
    async with asyncio.timeout(within):
        for pause in PAUSES:
            try:
                return await attempt(url)
            except (ConnectionError, TimeoutError):
                await asyncio.sleep(pause)
        return await attempt(url)
