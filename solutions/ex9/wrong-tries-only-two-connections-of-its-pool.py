# expect: stale-connection
import database

descriptions = {}
idle = []


async def query(method, argument, may_retry=True):
    connection = idle.pop() if idle else await database.connect()
    try:
        return await getattr(connection, method)(argument)  # here
    except database.ConnectionLost:
        connection = None
        if not may_retry:
            raise
        return await query(method, argument, may_retry=False)
    finally:
        if connection:
            idle.append(connection)


async def describe(product):
    if product not in descriptions:
        descriptions[product] = await query("product", product)
        if len(descriptions) > 8:
            del descriptions[next(iter(descriptions))]
    return descriptions[product]


async def handle_request(user, product):
    return [f"Hello, {user}", await describe(product), await query("basket", user)]
