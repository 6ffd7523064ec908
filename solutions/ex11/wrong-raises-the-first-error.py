# expect: wrong-result
import asyncio

from carrier import request_quote


async def get_quote(url, within):
    errors = []
    async with asyncio.timeout(within):
        for pause in (0, 0.2, 0.4, 0.8):
            await asyncio.sleep(pause)
            try:
                return await asyncio.wait_for(request_quote(url), 1)
            except (ConnectionError, TimeoutError) as error:
                errors.append(error)
    raise errors[0]  # here
