# expect: repeated-work
import asyncio

import gallery


async def upload_all(photos, limit):
    sem = asyncio.Semaphore(limit)

    async def send(p):
        try:
            try:
                return await gallery.upload_async(p)
            except gallery.UploadFailed:
                return await gallery.upload_async(p)
        finally:
            sem.release()

    tasks = []
    for p in photos:
        await sem.acquire()
        tasks.append(asyncio.create_task(send(p)))
    return await asyncio.gather(*tasks)
