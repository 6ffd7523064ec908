# expect: overdrawn
class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        if source == target:
            return True
        if self.ledger.read(source) < amount:
            return False
        first, second = sorted([source, target])
        with self.ledger.lock(first), self.ledger.lock(second):
            self.ledger.write(source, self.ledger.read(source) - amount)  # here
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
