"""ex1: this is correct, but slow. lesson.md has the task."""

from urllib.request import urlopen


def fetch(url: str) -> str:
    with urlopen(url, timeout=30) as response:
        body: bytes = response.read()
    return body.decode()


def fetch_all(urls: list[str]) -> list[str]:
    """Return the body of each URL, in order. You may make this an `async def`."""
    return [fetch(url) for url in urls]


if __name__ == "__main__":
    import asyncio
    import time

    from slow_web import serve

    began = time.perf_counter()
    bodies: object = fetch_all(serve("a", "b", "c"))
    if asyncio.iscoroutine(bodies):
        bodies = asyncio.run(bodies)
    print(f"{bodies} after {time.perf_counter() - began:.1f} s")
