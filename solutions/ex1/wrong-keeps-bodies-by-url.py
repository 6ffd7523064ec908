# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen


def fetch_all(urls):
    with ThreadPoolExecutor(100) as pool:
        responses = {url: pool.submit(urlopen, url) for url in urls}
    return [response.result().read().decode() for response in responses.values()]  # here
