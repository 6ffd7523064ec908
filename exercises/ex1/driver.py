"""Calls fetch_all several times in one process, and goes on after an exception."""

from collections.abc import Callable
from inspect import isawaitable
from typing import Any

RAISED = "an exception"


def despite_errors(fetch_all: Callable[[list[str]], Any], *calls: list[str]) -> Any:
    """A plain `def` is called with no loop running, since it may start its own."""

    def start(urls: list[str]) -> Any:
        try:
            return fetch_all(urls)
        except Exception:
            return RAISED

    async def finish(outcome: Any) -> Any:
        try:
            return await outcome if isawaitable(outcome) else outcome
        except Exception:
            return RAISED

    async def on_one_loop() -> list[Any]:
        return [await finish(first), *[await finish(start(urls)) for urls in calls[1:]]]

    first = start(calls[0])
    return on_one_loop() if isawaitable(first) else [first, *map(start, calls[1:])]
