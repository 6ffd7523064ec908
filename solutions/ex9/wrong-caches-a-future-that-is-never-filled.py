# expect: deadlock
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


async def describe(product):
    if product in descriptions:
        return await descriptions[product]
    future = descriptions[product] = asyncio.get_running_loop().create_future()
    if len(descriptions) > 8:
        del descriptions[next(iter(descriptions))]
    future.set_result(await query(lambda db: db.product(product)))
    return future.result()


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query(lambda db: db.basket(user))]
