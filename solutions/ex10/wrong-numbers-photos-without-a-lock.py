# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor

from gallery import upload


def upload_all(photos, limit):
    links = []

    def work():
        for photo in photos:
            position = len(links)
            links.append(None)  # here
            links[position] = upload(photo)

    with ThreadPoolExecutor(limit) as pool:
        for worker in [pool.submit(work) for _ in range(limit)]:
            worker.result()
    return links
