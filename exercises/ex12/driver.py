"""Plays the customers: each calls the same Bank from a thread of its own, at a set moment."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ledger import Ledger

Order = list[Any]  # the moment, the method's name, then its arguments


class _Journalled(dict[str, int]):
    def __init__(self) -> None:
        self.journal: list[list[object]] = []

    def __setitem__(self, account: str, balance: int) -> None:
        self.journal.append([account, balance])
        super().__setitem__(account, balance)


def together(bank_class: Callable[[Ledger], object], orders: list[Order]) -> dict[str, object]:
    balances: dict[str, int] = {}
    bank = bank_class(Ledger(balances))
    with ThreadPoolExecutor(len(orders)) as pool:
        earlier = [pool.submit(_place, bank, order) for order in orders[:-1]]
        # A finding points at the line where this thread waits, so it is a customer too.
        last = _place(bank, orders[-1])
        return {"answers": [*(future.result() for future in earlier), last], "balances": balances}


def one_by_one(bank_class: Callable[[Ledger], object], orders: list[Order]) -> dict[str, object]:
    """Also gives each order's writes, as pairs of an account and a balance."""
    balances = _Journalled()
    bank = bank_class(Ledger(balances))
    answers, writes = [], []
    for order in orders:
        balances.journal = []
        answers.append(_place(bank, order))
        writes.append(balances.journal)
    return {"answers": answers, "balances": dict(balances), "writes": writes}


def _place(bank: object, order: Order) -> object:
    moment, method, *arguments = order
    time.sleep(moment)
    return getattr(bank, method)(*arguments)
