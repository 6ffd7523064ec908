# expect: raised
import database

descriptions = {}
connection = None


async def describe(db, product):
    if product not in descriptions:
        descriptions[product] = await db.product(product)
        if len(descriptions) > 8:
            del descriptions[next(iter(descriptions))]
    return descriptions[product]


async def handle_request(user, product):
    global connection
    while True:
        db = connection = connection or await database.connect()
        try:
            return [f"Hello, {user}", await describe(db, product), await db.basket(user)]
        except database.ConnectionLost:
            connection.close()  # here
            connection = None
