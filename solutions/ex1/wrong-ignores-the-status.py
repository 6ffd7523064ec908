# expect: error-swallowed
import asyncio

import httpx


async def fetch_all(urls):
    async with httpx.AsyncClient() as client:
        responses = await asyncio.gather(*map(client.get, urls))
    return [response.text for response in responses]
