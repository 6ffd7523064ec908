# expect: gave-up-early
import asyncio

import carrier


async def get_quote(url, within):
    now = asyncio.get_running_loop().time
    deadline = now() + within
    delay = 0.2
    for left in (3, 2, 1, 0):
        try:
            async with asyncio.timeout_at(min(deadline, now() + 1)):
                return await carrier.request_quote(url)
        except (ConnectionError, TimeoutError):
            if not left:
                raise
        if deadline - now() < delay + 0.35:
            raise TimeoutError("no time for another attempt")
        await asyncio.sleep(delay)
        delay *= 2
    return None
