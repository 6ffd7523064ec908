"""The loop takes a slot before it starts a task, so it stops reading while all slots are taken."""

import asyncio
from collections.abc import Iterator

from gallery import upload_async


async def upload_all(photos: Iterator[str], limit: int) -> list[str]:
    slots = asyncio.Semaphore(limit)
    uploads = []
    async with asyncio.TaskGroup() as group:
        for photo in photos:
            await slots.acquire()
            uploads.append(group.create_task(upload_async(photo)))
            uploads[-1].add_done_callback(lambda _: slots.release())
    return [upload.result() for upload in uploads]
