# expect: raised
from functools import lru_cache

import database

connection = None


async def query(method, argument):
    global connection
    if connection is None:
        connection = await database.connect()
    try:
        return await getattr(connection, method)(argument)
    except database.ConnectionLost:
        connection = await database.connect()
        return await getattr(connection, method)(argument)


@lru_cache(maxsize=8)
async def describe(product):
    return await query("product", product)


async def handle_request(user, product):
    description = await describe(product)  # here
    return [f"Hello, {user}", description, await query("basket", user)]
