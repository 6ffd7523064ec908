# expect: deadline-missed
import asyncio
import time

from carrier import request_quote


async def get_quote(url, within):
    deadline = time.monotonic() + within
    for attempt in range(4):
        if time.monotonic() > deadline:
            break
        try:
            return await asyncio.wait_for(request_quote(url), 1)
        except (ConnectionError, TimeoutError):
            if attempt == 3:
                raise
        await asyncio.sleep(0.2 * 2**attempt)
    raise TimeoutError
