# expect: carried-over
import asyncio
from collections import Counter

from carrier import request_quote

failures = Counter()


async def get_quote(url, within):
    pause = 0.2
    async with asyncio.timeout(within):
        while True:
            try:
                quote = await asyncio.wait_for(request_quote(url), 1)
            except (ConnectionError, TimeoutError):
                failures[url] += 1
                if failures[url] >= 4:
                    raise
            else:
                del failures[url]
                return quote
            await asyncio.sleep(pause)
            pause *= 2
