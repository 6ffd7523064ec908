# expect: needless-connection
import database

descriptions = {}


async def query(method, argument):
    connection = await database.connect()
    try:
        return await getattr(connection, method)(argument)
    finally:
        connection.close()


async def describe(product):
    if product not in descriptions:
        descriptions[product] = await query("product", product)
        if len(descriptions) > 8:
            del descriptions[next(iter(descriptions))]
    return descriptions[product]


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query("basket", user)]
