# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

errors = []


def fetch(url):
    try:
        return urlopen(url).read().decode()
    except OSError as error:
        errors.append(error)


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        bodies = list(pool.map(fetch, urls))
    if errors:
        raise errors[0]
    return bodies
