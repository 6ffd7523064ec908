# expect: repeated-work
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    try:
        return urlopen(url).read().decode()
    except OSError:
        return urlopen(url).read().decode()  # here


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        return list(pool.map(fetch, urls))
