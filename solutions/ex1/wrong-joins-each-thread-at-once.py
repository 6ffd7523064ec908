# expect: sequential
from threading import Thread
from urllib.request import urlopen


def fetch_all(urls):
    bodies = {}

    def fetch(url):
        bodies[url] = urlopen(url).read().decode()

    for url in urls:
        thread = Thread(target=fetch, args=(url,))
        thread.start()
        thread.join()  # here
    return [bodies[url] for url in urls]
