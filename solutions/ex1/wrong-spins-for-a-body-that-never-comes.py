# expect: raised
from threading import Thread
from urllib.request import urlopen


def fetch_all(urls):
    bodies = {}

    def fetch(url):
        bodies[url] = urlopen(url).read().decode()  # here

    for url in urls:
        Thread(target=fetch, args=(url,)).start()
    while len(bodies) < len(urls):
        pass
    return [bodies[url] for url in urls]
