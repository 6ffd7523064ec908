# expect: wrong-backoff
import asyncio
import random

from carrier import request_quote


async def get_quote(url, within):
    attempt = 0
    async with asyncio.timeout(within):
        while True:
            attempt += 1
            try:
                async with asyncio.timeout(1):
                    return await request_quote(url)
            except (ConnectionError, TimeoutError):
                if attempt == 4:
                    raise
            await asyncio.sleep(random.uniform(0.2, 0.3) * attempt)  # here
