"""A fixed number of workers, fed through a queue that makes the reader wait when it is full."""

import asyncio
from collections.abc import Iterator

from gallery import upload_async


async def upload_all(photos: Iterator[str], limit: int) -> list[str]:
    waiting: asyncio.Queue[tuple[int, str] | None] = asyncio.Queue(maxsize=limit)
    links: dict[int, str] = {}

    async def work() -> None:
        while item := await waiting.get():
            position, photo = item
            links[position] = await upload_async(photo)

    # The group cancels the reader when a worker fails, so it never waits for room that cannot come.
    async with asyncio.TaskGroup() as group:
        for _ in range(limit):
            group.create_task(work())
        for item in enumerate(photos):
            await waiting.put(item)
        for _ in range(limit):
            await waiting.put(None)
    return [links[position] for position in sorted(links)]
