- reference: right-condition.py
  mutant: 'Buffer.put: notify one in `self.changed.notify_all()`'
  reason: The `get` that made room has woken all producers, so only consumers wait, and one of them is enough.
- reference: right-condition.py
  mutant: 'Buffer.get: notify one in `self.changed.notify_all()`'
  reason: The latest `put` has woken all consumers, so only producers wait, and one of them is enough.
