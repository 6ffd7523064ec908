# expect: wrong-result
import asyncio

import aiohttp


async def fetch_all(urls):
    async with aiohttp.ClientSession() as s:

        async def get(u):
            async with s.get(u) as r:
                r.raise_for_status()
                return await r.text(encoding="utf-8-sig")

        return await asyncio.gather(*(get(u) for u in urls))
