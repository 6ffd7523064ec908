import re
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
    pages, seen, waiting = {}, {start}, [start]
    while waiting:
        url = waiting.pop()
        if (text := fetch(url)) is not None:
            pages[url] = text
            links = set(re.findall(r'href="(.*?)"', text)) - seen
            seen |= links
            waiting += links
    return pages
