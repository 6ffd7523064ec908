# expect: deadlock
import asyncio
from functools import cache

from gallery import upload_async

slots_for = cache(asyncio.Semaphore)


async def upload_all(photos, limit):
    slots = slots_for(limit)

    async def upload_one(photo):
        link = await upload_async(photo)
        slots.release()
        return link

    uploads = []
    async with asyncio.TaskGroup() as group:
        for photo in photos:
            await slots.acquire()  # here
            uploads.append(group.create_task(upload_one(photo)))
    return [upload.result() for upload in uploads]
