# expect: wrong-result
class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        if source == target:
            return True
        first, second = sorted([source, target])
        with self.ledger.lock(first), self.ledger.lock(second):
            balance = self.ledger.read(source)
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
