"""Each task sees its own user and page. Connections are borrowed from a pool, and dead ones are not returned."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar

import database

CACHE_SIZE = 8

current_user: ContextVar[str] = ContextVar("current_user")
page: ContextVar[list[str]] = ContextVar("page")
descriptions: dict[str, str] = {}
idle: list[database.Connection] = []


async def query(ask: Callable[[database.Connection], Awaitable[str]]) -> str:
    while True:
        connection = idle.pop() if idle else await database.connect()
        try:
            answer = await ask(connection)
        except database.ConnectionLost:
            continue
        except database.NotFound:
            idle.append(connection)
            raise
        idle.append(connection)
        return answer


async def show_product(product: str) -> None:
    if product not in descriptions:
        descriptions[product] = await query(lambda db: db.product(product))
    page.get().append(descriptions[product])
    if len(descriptions) > CACHE_SIZE:
        del descriptions[next(iter(descriptions))]


async def show_basket() -> None:
    page.get().append(await query(lambda db: db.basket(current_user.get())))


async def handle_request(user: str, product: str) -> list[str]:
    current_user.set(user)
    page.set([f"Hello, {user}"])
    await show_product(product)
    await show_basket()
    return page.get()
