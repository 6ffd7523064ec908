# expect: left-over
import asyncio

from gallery import upload_async

links = {}


async def upload_all(photos, limit):
    numbered = enumerate(photos)

    async def work():
        for position, photo in numbered:
            links[position] = await upload_async(photo)

    await asyncio.gather(*(work() for _ in range(limit)))
    return [links[position] for position in sorted(links)]  # here
