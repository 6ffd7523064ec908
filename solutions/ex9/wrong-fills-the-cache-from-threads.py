# expect: overfilled-cache
import asyncio

import database

descriptions = {}
connection = None


async def query(ask):
    global connection
    while True:
        connection = connection or await database.connect()
        try:
            return await ask(connection)
        except database.ConnectionLost:
            connection = None


def store(product, description):
    if product not in descriptions and len(descriptions) >= 8:
        descriptions.popitem()
    descriptions[product] = description


async def handle_request(user, product):
    description = descriptions.get(product)
    if description is None:
        description = await query(lambda db: db.product(product))
        await asyncio.to_thread(store, product, description)
    return [f"Hello, {user}", description, await query(lambda db: db.basket(user))]
