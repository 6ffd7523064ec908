# expect: unbounded-cache
import database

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
        descriptions[product] = await query("product", product)  # here
    return descriptions[product]


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query("basket", user)]
