# expect: too-few-at-once
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

pool = None


def fetch(u):
    with urlopen(u) as r:
        return r.read().decode()


def fetch_all(urls):
    global pool
    if not urls:
        return []
    if pool is None:
        pool = ThreadPoolExecutor(len(urls))
    return list(pool.map(fetch, urls))
