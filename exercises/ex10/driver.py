"""Hands over the photos as an iterator, whose every step the judge sees."""

from collections.abc import Callable, Iterator

from gallery import Card


def from_a_card(upload_all: Callable[[Iterator[str], int], object], names: list[str], limit: int) -> object:
    return upload_all(Card(names), limit)
