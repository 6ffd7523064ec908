- reference: right-claims-all-at-once.py
  mutant: 'Bank.claim: drop the finally of `with self.changed`'
  reason: The ledger never raises, and a `return` inside the `with` still runs the lines after the `yield`.
- reference: right-claims-all-at-once.py
  mutant: 'Bank.claim: notify one in `self.changed.notify_all()`'
  reason: >-
    A woken thread goes back to sleep only while another is at work, and that one notifies again. So every call ends,
    and the separate pairs stay within their 1.2 s.
- reference: right-claims-all-at-once.py
  mutant: 'Bank.transfer: unlock and lock again before `self.ledger.write(target, self.ledger.read(target) + amount)`'
  reason: A transfer may be a withdrawal and then a deposit, as in right-one-lock-at-a-time.py.
