from threading import Lock


class PriceCache:
    def __init__(self, catalogue):
        self._catalogue = catalogue
        self._prices, self._locks = {}, {}

    def price(self, item):
        with self._locks.setdefault(item, Lock()):
            if item not in self._prices:
                self._prices[item] = self._catalogue.price(item)
            return self._prices[item]
