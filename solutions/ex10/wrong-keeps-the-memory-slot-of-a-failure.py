# expect: deadlock
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    running, in_memory = asyncio.Semaphore(limit), asyncio.Semaphore(2 * limit)

    async def upload_one(photo):
        async with running:
            link = await upload_async(photo)
        in_memory.release()
        return link

    uploads = []
    for photo in photos:
        await in_memory.acquire()  # here
        uploads.append(asyncio.create_task(upload_one(photo)))
    return await asyncio.gather(*uploads)
