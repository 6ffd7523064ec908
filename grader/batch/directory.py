"""Finding what staff mean by an id or a name that they typed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from grader.gradebook.matching import comparable_id, name_spellings
from grader.spreadsheet import fold
from grader.suggestions import did_you_mean

Meant = TypeVar("Meant", bound=Hashable)
MAX_NAMED = 5


class Directory(Generic[Meant]):
    """Staff type another case, and Excel drops an id's leading zeros. A name counts only if no id fits."""

    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._labels: dict[Meant, str] = {}
        self._own_ids: dict[Meant, str] = {}
        self._by_id: dict[str, set[Meant]] = defaultdict(set)
        self._by_name: dict[str, set[Meant]] = defaultdict(set)

    def add(self, meant: Meant, id: str, others: Iterable[str] = (), name: str = "", label: str = "") -> None:
        """`label` is how to type it so that nothing else fits."""
        self._labels[meant], self._own_ids[meant] = label or id, id
        for each in filter(None, (id, label, *others)):
            self._by_id[_key(each)].add(meant)
        for spelling in name_spellings(name):
            self._by_name[spelling].add(meant)

    def get(self, typed: str) -> Meant | None:
        """Raises a ValueError if several fit."""
        fits = self._by_id.get(_key(typed)) or {
            meant for spelling in name_spellings(typed) for meant in self._by_name.get(spelling, ())
        }
        # Of ids that differ only in case or zeros, the one that was typed is meant.
        if len(fits) > 1 and all(_key(self._own_ids[each]) == _key(typed) for each in fits):
            fits = {each for each in fits if self._own_ids[each] == typed} or fits
        if len(fits) > 1:
            labels = sorted(self._labels[each] for each in fits)[:MAX_NAMED]
            raise ValueError(f"{typed!r} could be {' or '.join(map(repr, labels))}; write one of those")
        return next(iter(fits), None)

    def find(self, typed: str) -> Meant:
        if not typed:
            raise ValueError(f"it names no {self._noun}")
        if (meant := self.get(typed)) is None:
            suggestion = did_you_mean(typed, self._own_ids.values())
            raise ValueError(f"this batch has no {self._noun} {typed!r}.{suggestion} Use the id that grades.csv shows")
        return meant


def exercise_directory(ids: Iterable[str]) -> Directory[str]:
    directory = Directory[str]("exercise")
    for id in ids:
        directory.add(id, id)
    return directory


def _key(id: str) -> str:
    return comparable_id(fold(id))
