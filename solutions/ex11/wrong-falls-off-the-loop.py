# expect: error-swallowed
import asyncio

from carrier import request_quote


async def get_quote(url, within):
    async with asyncio.timeout(within):
        for attempt in range(4):
            try:
                return await asyncio.wait_for(request_quote(url), 1)
            except (ConnectionError, TimeoutError):
                await asyncio.sleep(0.2 * 2**attempt)
    return None
