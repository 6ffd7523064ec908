"""Mutable containers. Both ends keep a copy, and each message carries those that have changed."""

import operator
from collections import Counter, OrderedDict, defaultdict, deque
from itertools import chain
from typing import Any

KINDS: dict[str, Any] = {
    kind.__name__: kind for kind in (list, dict, set, bytearray, deque, OrderedDict, defaultdict, Counter)
}
EXACT_KINDS = frozenset(KINDS.values())
Contents = tuple[Any, ...]  # of a dictionary: each key, and then its value


def kind_of(cls: type) -> Any:
    """The built-in container that the class is, or derives from. Else None."""
    return next((base for base in cls.__mro__ if base in EXACT_KINDS), None)


def contents_of(container: Any) -> Contents:
    """Nothing that a subclass overrides is called."""
    if type(container) is list:
        return tuple(container)
    kind = kind_of(type(container))
    if kind is OrderedDict:
        return tuple(chain.from_iterable((key, dict.__getitem__(container, key)) for key in kind.__iter__(container)))
    if issubclass(kind, dict):
        return tuple(chain.from_iterable(dict.items(container)))
    return tuple(kind.__iter__(container))


def is_unchanged(now: Contents, before: Contents) -> bool:
    return len(now) == len(before) and all(map(operator.is_, now, before))


def refill(container: Any, contents: Contents) -> None:
    kind = kind_of(type(container))
    keys = contents[::2] if issubclass(kind, dict) else contents if kind is set else ()
    if len(keys) > 1000 and len(set(map(hash, keys))) < len(keys) - 1000:  # these would take quadratic time
        raise ValueError("too many keys with equal hashes")
    kind.clear(container)
    if issubclass(kind, dict):
        for key, value in zip(keys, contents[1::2], strict=True):
            kind.__setitem__(container, key, value)
    else:
        (kind.update if kind is set else kind.extend)(container, contents)
