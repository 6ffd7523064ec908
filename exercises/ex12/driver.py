"""Plays the customers: each calls the same Bank from a thread of its own, at a set moment."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ledger import Ledger

# The moment, the method, the accounts and the amount. With no moment, it waits for the order before it to end.
Order = tuple[float | None, str, list[str], int]


def customers(bank_class: Callable[[Ledger], object], orders: list[Order]) -> dict[int, object]:
    """Returns the answers by position."""
    bank: Future[Any] = Future()
    answers: dict[int, object] = {}

    def place(position: int) -> None:
        moment, method, accounts, amount = orders[position]
        call = getattr(bank.result(), method)
        if moment is None:
            threads[position - 1].join()
        elif moment:
            time.sleep(moment)
        answers[position] = call(*_copies(accounts), amount)

    threads = [threading.Thread(target=place, args=[position]) for position in range(len(orders) - 1)]
    for thread in threads:
        thread.start()
    bank.set_result(bank_class(Ledger({})))
    place(len(threads))  # a finding can point at the line where this thread waits, so it is a customer too
    for thread in threads:
        thread.join()
    return answers


def _copies(names: list[str]) -> list[str]:
    """New strings, as from a request, with rising addresses. So locks that are sorted by `id(name)` always clash."""
    copies = [[name.encode().decode() for name in names] for _ in range(8)]
    return [pick(column, key=id) for pick, column in zip((min, max), zip(*copies, strict=True), strict=False)]
