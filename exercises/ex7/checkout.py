"""ex7: this is correct, but slow, and it blocks the event loop. lesson.md has the task."""

import asyncio
from queue import SimpleQueue

from shop import load_address, load_parcel, request_rate


async def get_rate(address: str, parcel: str) -> str:
    """Return the carrier's rate, or raise its error."""
    outcomes: SimpleQueue[tuple[Exception | None, str]] = SimpleQueue()
    request_rate(address, parcel, lambda error, rate: outcomes.put((error, rate)))
    error, rate = outcomes.get()
    if error:
        raise error
    return rate


async def quote(customer: str, items: list[str]) -> list[str]:
    """Return the rate for sending each item to the customer, in order."""
    address = load_address(customer)
    return [await get_rate(address, load_parcel(item)) for item in items]


if __name__ == "__main__":
    import time

    async def main() -> None:
        began = time.perf_counter()
        rates = await quote("ada", ["book", "lamp", "sofa"])
        print(f"{rates} after {time.perf_counter() - began:.1f} s; the critical path is 1.0 s")

    asyncio.run(main())
