# expect: repeated-work
class PriceCache:
    def __init__(self, catalogue):
        self._catalogue = catalogue
        self._prices = {}

    def price(self, item):
        if item not in self._prices:
            self._prices[item] = self._catalogue.price(item)  # here
        return self._prices[item]
