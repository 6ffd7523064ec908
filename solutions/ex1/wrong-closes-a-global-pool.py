# expect: raised
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

pool = ThreadPoolExecutor(100)


def fetch_all(urls):
    with pool:
        return [response.read().decode() for response in pool.map(urlopen, urls)]  # here
