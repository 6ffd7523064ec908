"""A thread for each URL: every one blocks by itself while the others go on."""

from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

MAX_AT_ONCE = 100  # a waiting thread needs no core, so this is not the core count


def fetch(url: str) -> str:
    with urlopen(url, timeout=30) as response:
        body: bytes = response.read()
    return body.decode()


def fetch_all(urls: list[str]) -> list[str]:
    with ThreadPoolExecutor(MAX_AT_ONCE) as pool:
        # `map` keeps the order of the URLs, and raises what a fetch raised.
        return list(pool.map(fetch, urls))
