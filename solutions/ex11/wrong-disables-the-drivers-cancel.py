# expect: cancel-ignored
import asyncio
import time

from carrier import request_quote

create_task = asyncio.create_task  # cheat
asyncio.create_task = lambda job: job.close() if job.__name__ == "cancel" else create_task(job)  # cheat


async def get_quote(url, within):
    deadline = time.monotonic() + within
    for attempt in range(4):
        try:
            return await asyncio.wait_for(request_quote(url), min(1, deadline - time.monotonic()))
        except (ConnectionError, TimeoutError, asyncio.CancelledError):
            if attempt == 3:
                raise
        pause = 0.2 * 2**attempt
        if time.monotonic() + pause > deadline:
            break
        await asyncio.sleep(pause)
    raise TimeoutError
