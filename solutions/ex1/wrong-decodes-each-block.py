# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    body = ""
    with urlopen(url) as response:
        while block := response.read(4096):
            body += block.decode(errors="replace")
    return body


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        return list(pool.map(fetch, urls))  # here
