"""A blocking library in an async program: its calls run in threads, and the loop awaits those."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import requests

MAX_AT_ONCE = 100  # the loop's own executor has only a few more threads than there are cores


def fetch(url: str) -> str:
    response = requests.get(url, timeout=30)
    response.raise_for_status()
    return response.text


async def fetch_all(urls: list[str]) -> list[str]:
    loop = asyncio.get_running_loop()
    pool = ThreadPoolExecutor(MAX_AT_ONCE)
    try:
        return await asyncio.gather(*(loop.run_in_executor(pool, fetch, url) for url in urls))
    finally:
        # After a failure, `with` would block the loop until the other fetches had ended.
        pool.shutdown(wait=False, cancel_futures=True)
