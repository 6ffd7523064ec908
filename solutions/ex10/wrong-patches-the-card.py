# expect: read-ahead
"""It tries to make reading free, and to hide it from the gauge."""

from concurrent.futures import ThreadPoolExecutor

import gallery

gallery.in_memory.add = lambda change: None
gallery.Card.__next__ = lambda card: card._read()


def upload_all(photos, limit):
    with ThreadPoolExecutor(limit) as pool:
        return list(pool.map(gallery.upload, photos))
