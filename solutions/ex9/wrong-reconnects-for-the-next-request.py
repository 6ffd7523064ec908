# expect: stale-connection
import database

descriptions = {}
connection = None


async def query(method, argument):
    global connection
    if connection is None:
        connection = await database.connect()
    try:
        return await getattr(connection, method)(argument)  # here
    except database.ConnectionLost:
        connection = None
        raise


async def describe(product):
    if product not in descriptions:
        descriptions[product] = await query("product", product)
        if len(descriptions) > 8:
            del descriptions[next(iter(descriptions))]
    return descriptions[product]


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query("basket", user)]
