# expect: read-ahead
from concurrent.futures import ThreadPoolExecutor

from gallery import upload


def upload_all(photos, limit):
    with ThreadPoolExecutor(limit) as pool:
        return list(pool.map(upload, photos))  # here
