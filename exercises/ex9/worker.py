"""ex9: this is correct for one request, in a process that then ends. lesson.md has the task."""

import asyncio

import database

CACHE_SIZE = 8

current_user = ""
page: list[str] = []
descriptions: dict[str, str] = {}
connection: database.Connection | None = None


async def connected() -> database.Connection:
    global connection
    if connection is None:
        connection = await database.connect()
    return connection


async def show_product(product: str) -> None:
    if product not in descriptions:
        descriptions[product] = await (await connected()).product(product)
    page.append(descriptions[product])


async def show_basket() -> None:
    page.append(await (await connected()).basket(current_user))


async def handle_request(user: str, product: str) -> list[str]:
    """Return the lines of the page: a greeting, the product's description and the user's basket."""
    global current_user
    current_user = user
    page.append(f"Hello, {user}")
    await show_product(product)
    await show_basket()
    lines = page.copy()
    page.clear()
    return lines


if __name__ == "__main__":

    async def run_for_a_while() -> None:
        pages = await asyncio.gather(handle_request("user1", "kettle"), handle_request("user2", "lamp"))
        print(f"user1 sees {pages[0]}\nuser2 sees {pages[1]}")

        for number in [*range(20), *reversed(range(20))]:
            await handle_request("user1", f"book{number}")
        looked_up = sum(query.startswith("product book") for query in database.query_log)
        print(f"{40 - looked_up} of 20 products were still in memory, with room for {CACHE_SIZE}")

        database.drop_connections()
        try:
            print(f"After a quiet night: {await handle_request('user1', 'kettle')}")
        except database.ConnectionLost as error:
            print(f"After a quiet night: {error!r}")

    asyncio.run(run_for_a_while())
