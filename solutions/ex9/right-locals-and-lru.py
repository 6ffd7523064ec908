"""A request's data stays in its locals. The cache forgets what was used longest ago."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

import database

CACHE_SIZE = 8

descriptions: OrderedDict[str, str] = OrderedDict()
connection: database.Connection | None = None
connecting = asyncio.Lock()


async def connected(dead: database.Connection | None = None) -> database.Connection:
    global connection
    async with connecting:  # or every request that finds no connection opens its own
        if connection is None or connection is dead:
            connection = await database.connect()
        return connection


async def query(ask: Callable[[database.Connection], Awaitable[str]]) -> str:
    used = await connected()
    try:
        return await ask(used)
    except database.ConnectionLost:
        return await ask(await connected(dead=used))


async def describe(product: str) -> str:
    if product not in descriptions:
        descriptions[product] = await query(lambda db: db.product(product))
    descriptions.move_to_end(product)
    if len(descriptions) > CACHE_SIZE:
        descriptions.popitem(last=False)
    return descriptions[product]


async def handle_request(user: str, product: str) -> list[str]:
    return [f"Hello, {user}", await describe(product), await query(lambda db: db.basket(user))]
