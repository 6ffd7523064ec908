"""Hands over each card as an iterator. Only the judge knows its photos, and it sees every read."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import gallery

Cards = list[tuple[str, int]]  # the place of the first photo, and the limit


class _Card(gallery.Card):
    """A read gives a photo and the place of the next one, which is empty after the last."""

    def __init__(self, place: str) -> None:
        super().__init__([])
        self._place = place

    def _read(self) -> str:
        if not self._place:
            raise StopIteration
        photo, self._place = gallery._transfer(f"read {self._place}")
        return photo


def one_card(upload_all: Callable[..., Any], place: str, limit: int) -> object:
    return upload_all(_Card(place), limit)


def card_after_card(upload_all: Callable[..., Any], cards: Cards) -> object:
    """Returns a list of the results. The calls of an `async def` share one event loop."""
    first = one_card(upload_all, *cards[0])

    async def in_one_loop() -> list[object]:
        return [await first] + [await one_card(upload_all, *card) for card in cards[1:]]

    if isinstance(first, Awaitable):
        return in_one_loop()
    return [first] + [one_card(upload_all, *card) for card in cards[1:]]


def after_a_failure(upload_all: Callable[..., Any], cards: Cards) -> object:
    """Returns the result for the second card, however the call for the first one ends."""
    first = None
    with suppress(Exception):
        first = one_card(upload_all, *cards[0])

    async def in_one_loop(first: Awaitable[object]) -> object:
        with suppress(Exception, asyncio.CancelledError):
            await first
        return await one_card(upload_all, *cards[1])

    return in_one_loop(first) if isinstance(first, Awaitable) else one_card(upload_all, *cards[1])
