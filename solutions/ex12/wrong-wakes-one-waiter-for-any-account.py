# expect: serialised
import threading
from contextlib import contextmanager


class Bank:
    def __init__(self, ledger):
        self.l, self.busy, self.c = ledger, set(), threading.Condition()

    @contextmanager
    def hold(self, *a):
        with self.c:
            self.c.wait_for(lambda: self.busy.isdisjoint(a))
            self.busy.update(a)
        yield
        with self.c:
            self.busy.difference_update(a)
            self.c.notify()

    def deposit(self, account, amount):
        with self.hold(account):
            self.l.write(account, self.l.read(account) + amount)

    def transfer(self, source, target, amount):
        with self.hold(source, target):
            b = self.l.read(source)
            if b < amount:
                return False
            self.l.write(source, b - amount)
            self.l.write(target, self.l.read(target) + amount)
            return True
