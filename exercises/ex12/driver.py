"""Plays the customers: each calls the same Bank from a thread of its own, at a set moment."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ledger import Ledger

Order = list[Any]  # the moment, the method's name, then its arguments


def together(bank_class: Callable[[Ledger], object], orders: list[Order]) -> dict[str, object]:
    balances: dict[str, int] = {}
    bank = bank_class(Ledger(balances))
    with ThreadPoolExecutor(len(orders)) as pool:
        earlier = [pool.submit(_place, bank, order) for order in orders[:-1]]
        # A finding points at the line where this thread waits, so it is a customer too.
        last = _place(bank, orders[-1])
        return {"answers": [*(future.result() for future in earlier), last], "balances": balances}


def one_by_one(bank_class: Callable[[Ledger], object], orders: list[Order]) -> dict[str, object]:
    balances: dict[str, int] = {}
    bank = bank_class(Ledger(balances))
    return {"answers": [_place(bank, order) for order in orders], "balances": balances}


def _place(bank: object, order: Order) -> object:
    moment, method, *arguments = order
    time.sleep(moment)
    return getattr(bank, method)(*arguments)
