# expect: repeated-work
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    body = urlopen(url).read()
    if not body:
        body = urlopen(url).read()  # here
    return body.decode()


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        return list(pool.map(fetch, urls))
