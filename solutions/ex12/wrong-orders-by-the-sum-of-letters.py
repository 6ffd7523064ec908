# expect: deadlock
def rank(name):
    return len(name), sum(map(ord, name))


class Bank:
    def __init__(self, ledger):
        self.store = ledger

    def deposit(self, account, amount):
        with self.store.lock(account):
            self.store.write(account, self.store.read(account) + amount)

    def transfer(self, source, target, amount):
        if source == target:
            return False
        first, second = map(self.store.lock, sorted([source, target], key=rank))
        with first, second:
            rest = self.store.read(source) - amount
            if rest >= 0:
                self.store.write(source, rest)
                self.store.write(target, self.store.read(target) + amount)
            return rest >= 0
