# expect: wrong-result
class Bank:
    def __init__(self, ledger):
        self.ledger = ledger

    def deposit(self, account, amount):
        with self.ledger.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        if not self.ledger.lock(source).acquire(timeout=2):  # here
            return False
        balance = self.ledger.read(source)
        if balance >= amount:
            self.ledger.write(source, balance - amount)
        self.ledger.lock(source).release()
        if balance >= amount:
            self.deposit(target, amount)
        return balance >= amount
