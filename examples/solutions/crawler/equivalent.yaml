- reference: right-pool.py
  mutant: 'crawl: drop `with ThreadPoolExecutor(limit)`'
  reason: The loop has already waited for every request, so the pool is idle when the function returns.
