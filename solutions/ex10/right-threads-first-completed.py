"""A thread pool, which is handed another photo only when one of its uploads has ended."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from gallery import upload


def upload_all(photos: Iterator[str], limit: int) -> list[str]:
    uploads: list[Future[str]] = []
    running: set[Future[str]] = set()
    with ThreadPoolExecutor(limit) as pool:
        for photo in photos:
            uploads.append(pool.submit(upload, photo))
            running.add(uploads[-1])
            if len(running) == limit:
                ended, running = wait(running, return_when=FIRST_COMPLETED)
                for future in ended:
                    future.result()  # a failure ends the reading
    return [future.result() for future in uploads]
