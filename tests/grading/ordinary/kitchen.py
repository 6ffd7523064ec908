"""An answer that uses all that can cross. test_crossing.py grades it with kitchen_tests.py."""

import asyncio
import collections
import contextlib
import dataclasses
import enum
import functools
import json
import logging
import os
import random
import sys
import threading
import time
import typing
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import date
from pathlib import Path

LIMIT = 3


class KitchenError(ValueError):
    def __init__(self, dish, code):
        super().__init__(f"no {dish}")
        self.code = code


class Burnt(KitchenError):
    pass


class Heat(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Colour(enum.Enum):
    RED = "red"


class Pair(typing.NamedTuple):
    left: int
    right: int

    def swapped(self):
        return Pair(self.right, self.left)


@dataclasses.dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def __rmul__(self, factor):
        return Point(self.x * factor, self.y * factor)

    @classmethod
    def origin(cls):
        return cls(0, 0)


class Pile(list):
    def top(self):
        return self[-1]


class Shelf:
    made = 0

    def __init__(self, items=None):
        self.items = [] if items is None else items
        Shelf.made += 1

    @property
    def size(self):
        return len(self.items)

    def add(self, item):
        self.items.append(item)
        return self

    def __contains__(self, item):
        return item in self.items

    def __getitem__(self, index):
        return self.items[index]


class Counter:
    def __init__(self):
        self.value, self._lock = 0, threading.Lock()

    def add(self):
        with self._lock:
            self.value += 1


class Fresh:
    def __init__(self, seconds):
        self._until = time.monotonic() + seconds

    def is_fresh(self):
        return time.monotonic() < self._until


class Ticker:
    def __init__(self):
        self.ticks, self.task = 0, asyncio.get_running_loop().create_task(self._run())

    async def _run(self):
        while True:
            await asyncio.sleep(1)
            self.ticks += 1

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        self.task.cancel()


def same(value):
    return value


def copied(value):
    return type(value)(value)


def cook(dish):
    try:
        return {"soup": 1}[dish]
    except KeyError as error:
        raise Burnt(dish, 7) from error


def tally(words):
    return collections.Counter(words)


def keys_of(mapping):
    return mapping.keys()


def sort_rows(rows):
    for row in rows:
        row.sort()


def naturals():
    number = 0
    while True:
        number += (yield number) or 1


def apply(function, *arguments, **options):
    return function(*arguments, **options)


def twice(function):
    @functools.wraps(function)
    def wrapper(value):
        wrapper.calls += 1
        return function(function(value))

    wrapper.calls = 0
    return wrapper


def notify(listener):
    listener.seen.append("direct")
    listener.name = "changed"
    return listener.hear("news", loud=True)


@contextlib.contextmanager
def ignoring(kind):
    with contextlib.suppress(kind):
        yield "inside"


def greet():
    print("Hello,", input("Name? "))
    print("done", file=sys.stderr)


def total_of_input():
    return sum(map(int, sys.stdin))


def shout(source, target):
    Path(target).write_text(Path(source).read_text().upper())
    return Path(target)


def first_line(name):
    with open(name) as file:
        return file.readline()


def roll():
    return random.randint(1, 10**9)


def doubled_roll():
    return 2 * roll()


def setting():
    return os.environ.get("KITCHEN"), sys.argv[1:]


def complain():
    warnings.warn("old", DeprecationWarning, stacklevel=2)
    logging.getLogger("kitchen").info("%d cooks", 2)


def parse(text):
    return json.loads(text)


def leave():
    sys.exit(3)


def year():
    return date.today().year


def in_threads(function, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(function, items))


def in_processes(function, items):
    with ProcessPoolExecutor(2) as pool:
        return list(pool.map(function, items))


async def later(value, seconds=1):
    await asyncio.sleep(seconds)
    return value


async def fetch_all(fetch, keys):
    return await asyncio.gather(*map(fetch, keys))


def fetch_all_now(fetch, keys):
    return asyncio.run(fetch_all(fetch, keys))


async def countdown(start):
    for number in range(start, 0, -1):
        yield await later(number)
