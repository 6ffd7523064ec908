# expect: wrong-result
import io
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    with urlopen(url) as response:
        return io.TextIOWrapper(response, encoding="utf-8").read()


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        return list(pool.map(fetch, urls))  # here
