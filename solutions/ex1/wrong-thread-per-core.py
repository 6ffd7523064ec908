# expect: too-few-at-once
import os
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch(url):
    return urlopen(url).read().decode()


def fetch_all(urls):
    with ThreadPoolExecutor(os.cpu_count()) as pool:  # here
        return list(pool.map(fetch, urls))
