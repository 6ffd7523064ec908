# expect: repeated-work
import time

import database

TTL = 30
entries = {}
holder = [None]


async def run(op):
    while 1:
        if holder[0] is None:
            holder[0] = await database.connect()
        c = holder[0]
        try:
            return await op(c)
        except database.ConnectionLost:
            if holder[0] is c:
                holder[0] = None
    return None


async def handle_request(user, product):
    until, text = entries.get(product, (float("-inf"), None))
    if until < time.monotonic():
        text = await run(lambda c: c.product(product))
        entries.pop(product, None)
        entries[product] = time.monotonic() + TTL, text
        if len(entries) > 8:
            del entries[next(iter(entries))]
    return [f"Hello, {user}", text, await run(lambda c: c.basket(user))]
