# expect: deadlock
import threading


class Bank:
    def __init__(self, ledger):
        self.ledger = ledger
        self.locks = {}

    def lock(self, account):
        return self.locks.setdefault(account, threading.Lock())

    def deposit(self, account, amount):
        with self.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        if source == target:
            return True
        with self.lock(source), self.lock(target):  # here
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
