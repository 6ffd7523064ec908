# expect: deadlock
import asyncio
from concurrent.futures import Future, ThreadPoolExecutor

from shop import load_address, load_parcel, request_rate


def get_rate(address, parcel):
    out = Future()
    request_rate(address, parcel, lambda e, r: out.set_exception(e) if e else out.set_result(r))
    return out


async def quote(customer, items):
    pool, address = ThreadPoolExecutor(16), Future()

    def line(item):
        parcel = load_parcel(item)
        return get_rate(address.result(), parcel).result()

    def find():
        try:
            address.set_result(load_address(customer))
        except ValueError as e:
            address.set_exception(e)

    lines = [asyncio.wrap_future(pool.submit(line, i)) for i in items]
    pool.submit(find)
    pool.shutdown(wait=False)
    return list(await asyncio.gather(*lines))
