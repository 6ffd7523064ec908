# expect: wrong-result
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    links = {}

    async def work():
        for photo in photos:
            links[photo] = None
            links[photo] = await upload_async(photo)

    await asyncio.gather(*(work() for _ in range(limit)))
    return list(links.values())  # here
