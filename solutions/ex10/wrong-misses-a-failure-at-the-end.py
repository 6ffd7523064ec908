# expect: error-swallowed
import asyncio

from gallery import upload_async


async def upload_all(photos, limit):
    links, running = {}, set()

    async def upload(position, photo):
        links[position] = await upload_async(photo)

    for position, photo in enumerate(photos):
        running.add(asyncio.create_task(upload(position, photo)))
        if len(running) == limit:
            ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                task.result()
    if running:
        await asyncio.wait(running)
    return [links[position] for position in sorted(links)]
