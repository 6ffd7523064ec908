"""Calls one function several times in one process."""

from collections.abc import Awaitable, Callable
from typing import Any


def call_in_turn(function: Callable[..., Any], *calls: list[Any]) -> Any:
    first = function(*calls[0])
    if not isinstance(first, Awaitable):
        return [first, *(function(*arguments) for arguments in calls[1:])]

    async def on_one_loop() -> list[Any]:
        results = [await first]
        for arguments in calls[1:]:
            result = function(*arguments)
            results.append(await result if isinstance(result, Awaitable) else result)
        return results

    return on_one_loop()
