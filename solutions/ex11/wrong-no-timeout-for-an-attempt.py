# expect: no-timeout
import asyncio

from carrier import request_quote


async def get_quote(url, within):
    failures = 0
    async with asyncio.timeout(within):
        while True:
            try:
                return await request_quote(url)  # here
            except ConnectionError:
                failures += 1
                if failures == 4:
                    raise
            await asyncio.sleep(0.1 * 2**failures)
