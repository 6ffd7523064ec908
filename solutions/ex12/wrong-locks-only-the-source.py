# expect: lost-update
class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        if source == target:
            return True
        with self.ledger.lock(source):  # here
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
