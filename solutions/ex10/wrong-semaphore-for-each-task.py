# expect: too-many-at-once
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    async def upload_one(photo):
        async with asyncio.Semaphore(limit):
            return await upload_async(photo)

    return await asyncio.gather(*(upload_one(photo) for photo in photos))
