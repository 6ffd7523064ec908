# expect: wrong-order
import asyncio

import aiohttp


async def fetch_all(urls):
    bodies = []

    async def fetch(url):
        async with session.get(url) as response:
            bodies.append(await response.text())

    async with aiohttp.ClientSession(raise_for_status=True) as session:
        await asyncio.gather(*map(fetch, urls))
    return bodies
