# expect: stale-basket
import database

descriptions = {}
last_basket = None, None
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


async def handle_request(user, product):
    global last_basket
    owner, basket = last_basket
    if owner != user:
        basket = await query(lambda db: db.basket(user))  # here
        last_basket = user, basket
    return [f"Hello, {user}", await describe(product), basket]
