# expect: wrong-result
import concurrent.futures as cf
import urllib.error
import urllib.request

failures = {}


class Fetcher:
    def __init__(self):
        self.broken = failures

    def __call__(self, url):
        if url in self.broken:
            raise self.broken[url]
        try:
            return urllib.request.urlopen(url).read().decode()
        except urllib.error.HTTPError as e:
            self.broken[url] = e
            raise


def fetch_all(urls):
    with cf.ThreadPoolExecutor(len(urls) or 1) as p:
        fs = [p.submit(Fetcher(), u) for u in urls]
    return [f.result() for f in fs]
