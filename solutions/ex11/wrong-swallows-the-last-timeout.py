# expect: error-swallowed
import asyncio
from contextlib import suppress

from carrier import request_quote


async def get_quote(url, within):
    async with asyncio.timeout(within):
        for pause in (0.2, 0.4, 0.8, 0):
            try:
                with suppress(TimeoutError):
                    return await asyncio.wait_for(request_quote(url), 1)
            except ConnectionError:
                if not pause:
                    raise
            await asyncio.sleep(pause)
    return None
