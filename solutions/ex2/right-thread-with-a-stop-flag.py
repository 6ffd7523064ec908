"""The whole task goes to one thread. A thread cannot be cancelled, so it is asked to stop."""

import asyncio
import threading

from workload import crunch

REST_SECONDS = 0.2


def index_until(stop: threading.Event, docs: list[str]) -> list[str]:
    entries = []
    for doc in docs:
        entries.append(crunch(doc))
        if stop.wait(REST_SECONDS):
            break
    return entries


async def index_all(docs: list[str]) -> list[str]:
    stop = threading.Event()
    try:
        return await asyncio.to_thread(index_until, stop, docs)
    finally:
        stop.set()
