# expect: lost-update
class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        balance = self.ledger.read(account)
        with self.ledger.lock(account):
            self.ledger.write(account, balance + amount)

    def transfer(self, source, target, amount):
        if source == target:
            return True
        first, second = sorted([source, target])
        with self.ledger.lock(first), self.ledger.lock(second):
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
