# expect: loop-blocked
import asyncio

from gallery import upload


async def upload_all(photos, limit):
    numbered, links = enumerate(photos), {}

    async def work():
        for position, photo in numbered:
            links[position] = upload(photo)  # here

    await asyncio.gather(*(work() for _ in range(limit)))
    return [links[position] for position in sorted(links)]
