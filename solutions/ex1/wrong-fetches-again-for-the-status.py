# expect: repeated-work
from concurrent.futures import ThreadPoolExecutor

import requests


def fetch(url):
    requests.get(url).raise_for_status()
    return requests.get(url).text  # here


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        return list(pool.map(fetch, urls))
