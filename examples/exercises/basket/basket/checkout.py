"""This is correct, but slow. lesson.md has the task."""

from .cache import PriceCache
from .rates import convert


def total(catalogue, items: list[str], currency: str) -> int:
    cache = PriceCache(catalogue)
    return convert(sum(cache.price(item) for item in items), currency)
