from shop.catalogue import Catalogue

from . import total

prices = {"tea": 350, "rice": 220, "salt": 90, "oil": 610}
print(total(Catalogue(prices), [*prices, "tea"], "EUR"))
