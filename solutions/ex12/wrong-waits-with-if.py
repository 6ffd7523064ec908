# expect: lost-update
import threading
from contextlib import contextmanager


class Bank:
    def __init__(self, ledger):
        self.ledger = ledger
        self.busy = set()
        self.conditions = {}

    @contextmanager
    def lock(self, account):
        free = self.conditions.setdefault(account, threading.Condition())
        with free:
            if account in self.busy:
                free.wait()
            self.busy.add(account)
        yield
        with free:
            self.busy.discard(account)
            free.notify()

    def deposit(self, account, amount):
        with self.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        with self.lock(source):
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
        self.deposit(target, amount)
        return True
