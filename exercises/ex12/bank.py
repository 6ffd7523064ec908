"""ex12: this is correct for one customer at a time. lesson.md has the task."""

from ledger import Ledger


class Bank:
    """Many threads call one Bank at the same time."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger

    def deposit(self, account: str, amount: int) -> None:
        self.ledger.write(account, self.ledger.read(account) + amount)

    def transfer(self, source: str, target: str, amount: int) -> bool:
        """Move the amount if the source has that much, and return whether it had."""
        with self.ledger.lock(source), self.ledger.lock(target):
            balance = self.ledger.read(source)
            if balance < amount:
                return False
            self.ledger.write(source, balance - amount)
            self.ledger.write(target, self.ledger.read(target) + amount)
            return True


if __name__ == "__main__":
    import threading
    from collections.abc import Callable

    def stuck_among(*calls: Callable[[], object]) -> int:
        threads = [threading.Thread(target=call, daemon=True) for call in calls]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(timeout=1.5)
        return sum(thread.is_alive() for thread in threads)

    balances = {"a": 100, "b": 100}
    bank = Bank(Ledger(balances))
    stuck_among(*[lambda: bank.deposit("a", 10)] * 3)
    print(f"100 and three deposits of 10 make {balances['a']}")
    stuck = stuck_among(lambda: bank.transfer("a", "b", 5), lambda: bank.transfer("b", "a", 5))
    print(f"Of two transfers in opposite directions, {stuck} never ended")
