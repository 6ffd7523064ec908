"""A thread claims all its accounts in one step, or waits with none."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ledger import Ledger


class Bank:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.busy: set[str] = set()
        self.changed = threading.Condition()

    @contextmanager
    def claim(self, *accounts: str) -> Iterator[None]:
        with self.changed:
            self.changed.wait_for(lambda: self.busy.isdisjoint(accounts))
            self.busy.update(accounts)
        try:
            yield
        finally:
            with self.changed:
                self.busy.difference_update(accounts)
                self.changed.notify_all()

    def deposit(self, account: str, amount: int) -> None:
        with self.claim(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source: str, target: str, amount: int) -> bool:
        with self.claim(source, target):
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
