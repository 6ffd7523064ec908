# expect: raised
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    return urlopen(url).read().decode()


def fetch_all(urls):
    with ThreadPoolExecutor(len(urls)) as pool:  # here
        return list(pool.map(fetch, urls))
