"""One thread and one event loop: `gather` starts every request before it waits for any."""

import asyncio

import aiohttp


async def fetch(session: aiohttp.ClientSession, url: str) -> str:
    async with session.get(url) as response:
        return await response.text()


async def fetch_all(urls: list[str]) -> list[str]:
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        return await asyncio.gather(*(fetch(session, url) for url in urls))
