# expect: read-ahead
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    slots = asyncio.Semaphore(limit)

    async def upload_one(photo):
        async with slots:
            return await upload_async(photo)

    return await asyncio.gather(*(upload_one(photo) for photo in photos))
