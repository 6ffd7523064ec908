# expect: sequential
import re
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from urllib.error import HTTPError
from urllib.request import urlopen


def fetch(url: str) -> str | None:
    """The page's text, or None if there is no such page."""
    try:
        with urlopen(url) as response:
            return response.read().decode()
    except HTTPError:
        return None


def crawl(start: str, limit: int) -> dict[str, str]:
    pages, seen = {}, {start}
    with ThreadPoolExecutor(1) as pool:  # here
        running = {pool.submit(fetch, start): start}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                url = running.pop(future)
                if (text := future.result()) is not None:
                    pages[url] = text
                    links = set(re.findall(r'href="(.*?)"', text)) - seen
                    seen |= links
                    running |= {pool.submit(fetch, link): link for link in links}
    return pages
