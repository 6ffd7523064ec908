# expect: state-leak
import database

spare_pages = [[]]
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
    page = spare_pages.pop() if spare_pages else []
    try:
        page.append(f"Hello, {user}")
        page.append(await describe(product))
        page.append(await query("basket", user))
        lines = page.copy()
        page.clear()
        return lines
    finally:
        spare_pages.append(page)
