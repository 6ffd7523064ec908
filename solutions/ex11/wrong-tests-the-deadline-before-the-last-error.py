# expect: wrong-result
import asyncio
import time

from carrier import request_quote


async def get_quote(url, within):
    deadline = time.monotonic() + within
    for attempt in range(4):
        try:
            return await asyncio.wait_for(request_quote(url), min(1, deadline - time.monotonic()))
        except (ConnectionError, TimeoutError) as error:
            pause = 0.2 * 2**attempt
            if time.monotonic() + pause > deadline:
                raise TimeoutError from error  # here
            if attempt == 3:
                raise
        await asyncio.sleep(pause)
    raise TimeoutError
