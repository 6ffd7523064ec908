# expect: carried-over
import asyncio

from carrier import request_quote

failures = {}


async def get_quote(url, within):
    failures[url] = 0
    async with asyncio.timeout(within):
        while True:
            try:
                return await asyncio.wait_for(request_quote(url), 1)
            except (ConnectionError, TimeoutError):
                failures[url] += 1
                if failures[url] >= 4:
                    raise
            await asyncio.sleep(0.1 * 2 ** failures[url])
