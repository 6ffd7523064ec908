# expect: idle-slot
import asyncio
from itertools import islice

from gallery import upload_async


async def upload_all(photos, limit):
    links = []
    while batch := list(islice(photos, limit)):
        links += await asyncio.gather(*map(upload_async, batch))  # here
    return links
