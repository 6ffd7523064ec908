# expect: loop-blocked
import asyncio

import requests


async def fetch(url):
    response = requests.get(url, timeout=30)  # here
    response.raise_for_status()
    return response.text


async def fetch_all(urls):
    return await asyncio.gather(*map(fetch, urls))
