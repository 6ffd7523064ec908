# expect: repeated-work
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
    if product in descriptions:
        return descriptions[product]
    description = await query("product", product)  # here
    if len(descriptions) < 8:
        descriptions[product] = description
    return description


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query("basket", user)]
