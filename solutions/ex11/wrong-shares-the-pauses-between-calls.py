# expect: carried-over
import asyncio
import itertools

from carrier import request_quote

pauses = (0.2 * 2**failures for failures in itertools.count())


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
            await asyncio.sleep(next(pauses))
