"""A transfer is a withdrawal and then a deposit. No thread holds one lock while it waits for another."""

from ledger import Ledger


class Bank:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def deposit(self, account: str, amount: int) -> None:
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source: str, target: str, amount: int) -> bool:
        with self.ledger.lock(source):
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
        self.deposit(target, amount)
        return True
