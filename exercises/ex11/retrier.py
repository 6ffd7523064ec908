"""ex11: this is correct as long as the carrier never has a bad moment. lesson.md has the task."""

import asyncio

import carrier

MOST_ATTEMPTS = 4
ATTEMPT_SECONDS = 1.0
FIRST_PAUSE_SECONDS = 0.2


async def get_quote(url: str, within: float) -> str:
    """Return the carrier's quote, or raise, within that many seconds."""
    return await carrier.request_quote(url)


if __name__ == "__main__":
    import time

    from flaky_web import serve

    async def ask_around() -> None:
        for url in serve("flaky", "stuck", "refused"):
            began = time.perf_counter()
            (outcome,) = await asyncio.gather(get_quote(url, 2.0), return_exceptions=True)
            print(f"{url}: {outcome!r} after {time.perf_counter() - began:.1f} s, with 2 s allowed")

    asyncio.run(ask_around())
