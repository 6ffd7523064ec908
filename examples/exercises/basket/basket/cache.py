class PriceCache:
    """This is correct for one thread."""

    def __init__(self, catalogue) -> None:
        self._catalogue = catalogue
        self._prices = {}

    def price(self, item: str) -> int:
        if item not in self._prices:
            self._prices[item] = self._catalogue.price(item)
        return self._prices[item]
