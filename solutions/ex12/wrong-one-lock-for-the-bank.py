# expect: serialised
import threading


class Bank:
    def __init__(self, ledger):
        self.ledger = ledger
        self.lock = threading.Lock()

    def deposit(self, account, amount):
        with self.lock:  # here
            self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source, target, amount):
        with self.lock:
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True
