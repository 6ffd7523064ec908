"""No event loop: the futures of concurrent.futures may be filled and waited for by any thread."""

from concurrent.futures import Future, ThreadPoolExecutor

from shop import load_address, load_parcel, request_rate


def get_rate(address: str, parcel: str) -> Future[str]:
    future: Future[str] = Future()
    future.set_running_or_notify_cancel()  # the carrier takes no request back
    request_rate(address, parcel, lambda error, rate: future.set_exception(error) if error else future.set_result(rate))
    return future


def quote(customer: str, items: list[str]) -> Future[list[str]]:
    def rate_of(item: str) -> str:
        parcel = load_parcel(item)
        return get_rate(address.result(), parcel).result()

    pool = ThreadPoolExecutor(len(items) + 2)
    address = pool.submit(load_address, customer)
    rates = pool.submit(list, pool.map(rate_of, items))
    pool.shutdown(wait=False)
    return rates
