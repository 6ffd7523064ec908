# expect: needless-retry
import asyncio

from carrier import request_quote


async def get_quote(url, within):
    pause, losses_left = 0.2, 3
    async with asyncio.timeout(within):
        while True:
            try:
                async with asyncio.timeout(1):
                    return await request_quote(url)
            except (ConnectionError, TimeoutError) as error:
                losses_left -= isinstance(error, ConnectionError)
                if losses_left < 0:
                    raise
            await asyncio.sleep(pause)
            pause *= 2
