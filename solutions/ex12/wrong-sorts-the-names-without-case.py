# expect: deadlock
from contextlib import ExitStack


class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        with ExitStack() as held:
            for account in sorted(dict.fromkeys([source, target]), key=str.lower):
                held.enter_context(self.ledger.lock(account))  # here
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
