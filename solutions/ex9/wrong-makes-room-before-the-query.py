# expect: overfilled-cache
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
    if product not in descriptions:
        while len(descriptions) >= 8:
            del descriptions[next(iter(descriptions))]
        descriptions[product] = await query(lambda db: db.product(product))  # here
    return descriptions[product]


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query(lambda db: db.basket(user))]
