"""ex2: this is correct, but it starves the event loop. lesson.md has the task."""

import asyncio
import time

from workload import crunch


async def index_all(docs: list[str]) -> list[str]:
    """Return the index entry of each document, resting 0.2 s between two."""
    entries = []
    for doc in docs:
        entries.append(crunch(doc))
        time.sleep(0.2)
    return entries


if __name__ == "__main__":

    async def watch_the_loop() -> None:
        indexing = asyncio.create_task(index_all(["a:0.5", "b:1", "c:0.1"]))
        longest = 0.0
        while not indexing.done():
            began = time.perf_counter()
            await asyncio.sleep(0.01)
            longest = max(longest, time.perf_counter() - began)
        print(f"{indexing.result()}; another client of the loop waited for up to {longest:.2f} s")

    asyncio.run(watch_the_loop())
