# expect: idle-slot
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    uploads = []
    for photo in photos:
        if len(uploads) >= limit:
            await uploads[-limit]  # here
        uploads.append(asyncio.create_task(upload_async(photo)))
    return await asyncio.gather(*uploads)
