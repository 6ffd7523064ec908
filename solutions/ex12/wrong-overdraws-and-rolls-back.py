# expect: undone-write
class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        with self.ledger.lock(source):
            balance = self.ledger.read(source)
            self.ledger.write(source, balance - amount)  # here
            if balance < amount:
                self.ledger.write(source, balance)
                return False
        self.deposit(target, amount)
        return True
