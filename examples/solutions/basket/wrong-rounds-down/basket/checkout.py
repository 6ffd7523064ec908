from concurrent.futures import ThreadPoolExecutor

from .cache import PriceCache
from .rates import convert


def total(catalogue, items, currency):
    cache = PriceCache(catalogue)
    with ThreadPoolExecutor(8) as pool:
        return convert(sum(pool.map(cache.price, items)), currency)
