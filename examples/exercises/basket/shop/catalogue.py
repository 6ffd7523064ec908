import time


class Catalogue:
    def __init__(self, prices: dict[str, int]) -> None:
        self.prices = dict(prices)

    def price(self, item: str) -> int:
        """In euro cents."""
        time.sleep(1)
        return self.prices[item]
