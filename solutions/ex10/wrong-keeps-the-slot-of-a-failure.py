# expect: deadlock
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    slots = asyncio.Semaphore(limit)

    async def upload_one(photo):
        link = await upload_async(photo)
        slots.release()
        return link

    uploads = []
    for photo in photos:
        await slots.acquire()  # here
        uploads.append(asyncio.create_task(upload_one(photo)))
    return await asyncio.gather(*uploads)
