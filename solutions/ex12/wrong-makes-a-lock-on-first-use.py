# expect: lost-update
import threading


class Bank:
    def __init__(self, ledger):
        self.ledger = ledger
        self.locks = {}

    def lock(self, account):
        if account not in self.locks:
            self.locks[account] = threading.Lock()  # here
        return self.locks[account]

    def deposit(self, account, amount):
        with self.lock(account):
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        with self.lock(source):
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
        self.deposit(target, amount)
        return True
