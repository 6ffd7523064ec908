"""ex10: this is correct and fast, but it floods the service and fills memory. lesson.md has the task."""

import asyncio
from collections.abc import Iterator

import gallery


async def upload_all(photos: Iterator[str], limit: int) -> list[str]:
    """Return the link of each photo, in order. You may make this a plain `def`."""
    return await asyncio.gather(*(gallery.upload_async(photo) for photo in photos))


if __name__ == "__main__":
    import time

    began = time.perf_counter()
    links: object = upload_all(gallery.Card(f"photo{number}" for number in range(40)), 4)
    if asyncio.iscoroutine(links):
        links = asyncio.run(links)
    print(f"{links!s:.60}... after {time.perf_counter() - began:.1f} s")
    print(f"With a limit of 4: {gallery.uploading.peak} uploads at once, {gallery.in_memory.peak} photos in memory")
