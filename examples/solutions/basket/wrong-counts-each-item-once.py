# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor


def total(catalogue, items, currency):
    with ThreadPoolExecutor(8) as pool:
        return sum(pool.map(catalogue.price, set(items)))
