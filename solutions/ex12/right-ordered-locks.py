"""Locks are always taken in the order of the accounts' names, so no circle of waiting can form."""

from contextlib import ExitStack

from ledger import Ledger


class Bank:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def deposit(self, account: str, amount: int) -> None:
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source: str, target: str, amount: int) -> bool:
        with ExitStack() as held:
            for account in sorted({source, target}):
                held.enter_context(self.ledger.lock(account))
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
