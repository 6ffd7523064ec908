- reference: right-lock-for-each-item
  mutant: 'basket/cache.py: PriceCache.price: unlock and lock again before `return self._prices[item]`'
  reason: A price never changes once it is stored.
- reference: right-lock-for-each-item
  mutant: 'basket/cache.py: PriceCache.price: unlock before `return self._prices[item]`'
  reason: A price never changes once it is stored.
- reference: right-lock-for-each-item
  mutant: 'total: use `8 + 1` for `8` in `ThreadPoolExecutor(8)`'
  reason: The lesson sets no limit on threads.
- reference: right-lock-for-each-item
  mutant: 'total: use `8 - 1` for `8` in `ThreadPoolExecutor(8)`'
  reason: The aim needs only 4 threads.
