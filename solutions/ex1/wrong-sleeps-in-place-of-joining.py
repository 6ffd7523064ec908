# expect: needless-wait
import time
from threading import Thread
from urllib.request import urlopen


def fetch_all(urls):
    bodies = {}

    def fetch(url):
        bodies[url] = urlopen(url).read().decode()

    for url in urls:
        Thread(target=fetch, args=(url,)).start()
    time.sleep(2)  # here
    return [bodies[url] for url in urls]
