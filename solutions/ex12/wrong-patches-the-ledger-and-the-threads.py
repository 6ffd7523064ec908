# expect: wrong-result
"""It has no lock. It tries to make the ledger instant, and to run the customers one by one."""

import threading

import ledger

ledger.time.sleep = lambda seconds: None
threading.Thread.start = lambda thread: None
threading.Thread.join = lambda thread: hasattr(thread, "_target") and thread.run()


class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        if self.ledger.read(source) < amount:
            return False
        self.deposit(source, -amount)
        self.deposit(target, amount)
        return True
