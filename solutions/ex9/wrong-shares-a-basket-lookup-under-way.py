# expect: stale-basket
import asyncio

import database

descriptions = {}
under_way = {}
connection = None


async def query(ask):
    global connection
    while True:
        connection = connection or await database.connect()
        try:
            return await ask(connection)
        except database.ConnectionLost:
            connection = None


async def describe(product):
    if product not in descriptions:
        descriptions[product] = await query(lambda db: db.product(product))
        if len(descriptions) > 8:
            del descriptions[next(iter(descriptions))]
    return descriptions[product]


async def look_up_basket(user):
    try:
        return await query(lambda db: db.basket(user))  # here
    finally:
        del under_way[user]


async def handle_request(user, product):
    description = await describe(product)
    if user not in under_way:
        under_way[user] = asyncio.create_task(look_up_basket(user))
    return [f"Hello, {user}", description, await under_way[user]]
