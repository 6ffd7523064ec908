# expect: state-leak
import threading

import database

request = threading.local()
descriptions = {}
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


async def describe(product):
    if product not in descriptions:
        descriptions[product] = await query("product", product)
        if len(descriptions) > 8:
            del descriptions[next(iter(descriptions))]
    return descriptions[product]


async def handle_request(user, product):
    request.user = user
    description = await describe(product)
    return [f"Hello, {user}", description, await query("basket", request.user)]  # here
