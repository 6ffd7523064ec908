- reference: right-locals-and-lru.py
  mutant: 'connected: drop `with connecting`'
  reason: Requests that overlap may each connect. The lesson asks for reuse only when they come one after another.
