"""Each step gets what is left of the time. A pause that would use it all up is not begun."""

import asyncio
import random
import time

from carrier import request_quote

MAX_ATTEMPTS = 4
ATTEMPT_SECONDS = 1.0
FIRST_PAUSE_SECONDS = 0.2


async def get_quote(url: str, within: float) -> str:
    deadline = time.monotonic() + within
    failures = 0
    while True:
        try:
            return await asyncio.wait_for(request_quote(url), min(ATTEMPT_SECONDS, deadline - time.monotonic()))
        except (ConnectionError, TimeoutError) as error:
            pause = FIRST_PAUSE_SECONDS * 2**failures * random.uniform(1.05, 1.4)
            failures += 1
            if failures == MAX_ATTEMPTS:
                raise
            if time.monotonic() + pause >= deadline:
                raise TimeoutError("no time is left for another attempt") from error
        await asyncio.sleep(pause)
