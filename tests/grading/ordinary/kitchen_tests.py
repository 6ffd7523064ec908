"""An ordinary test file. It passes under plain pytest too, apart from its async tests."""

import asyncio
import collections
import copy
import dataclasses
import inspect
import io
import itertools
import json
import logging
import operator
import random
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from unittest import mock

import kitchen
import pytest
from kitchen import Burnt, Colour, Heat, KitchenError, Pair, Pile, Point, Shelf, apply, later, same

ORIGIN, SHARED = Point(0, 0), [3, 1, 2]


def square(number):
    return number * number


@pytest.fixture(scope="module")
def shelf():
    return Shelf([1])


@pytest.fixture
async def ticker():
    async with kitchen.Ticker() as started:
        yield started


@pytest.mark.parametrize(
    "value",
    [(1, [2]), {1, 2}, b"\xff", {1: 2, (3,): None}, 0.1, 10**40, date(2024, 2, 29), Decimal("1.10"), Fraction(1, 3)],
    ids=repr,
)
def test_values(value):
    result = kitchen.copied(value) if not isinstance(value, date) else same(value)
    assert result == value and type(result) is type(value)


def test_times():
    assert same(datetime(2020, 1, 2, tzinfo=UTC)) + same(timedelta(1)) == datetime(2020, 1, 3, tzinfo=UTC)
    assert kitchen.year() == date.today().year and isinstance(same(date.min), date)


def test_exceptions():
    with pytest.raises(KitchenError, match="no pie") as raised:
        kitchen.cook("pie")
    error = raised.value
    assert (type(error), error.code, error.args, type(error.__cause__)) == (Burnt, 7, ("no pie",), KeyError)
    assert isinstance(error, ValueError) and issubclass(Burnt, KitchenError)
    with pytest.raises(json.JSONDecodeError) as raised:
        kitchen.parse("{")
    assert raised.value.pos == 1
    with pytest.raises(SystemExit) as raised:
        kitchen.leave()
    assert raised.value.code == 3
    with pytest.raises(FileNotFoundError) as raised:
        kitchen.first_line("nowhere")
    assert raised.value.filename == "nowhere"


@pytest.mark.parametrize("point", [ORIGIN, Point(1, 2)])
def test_operators(point):
    assert point + ORIGIN == point != 2 * point + Point(1, 1)
    assert sorted({point, Point.origin(), Point(0, 0)})[0] == ORIGIN
    assert eval(repr(point)) == copy.deepcopy(point) and dataclasses.asdict(point) == {"x": point.x, "y": point.y}
    with pytest.raises(dataclasses.FrozenInstanceError):
        point.x = 1


def test_subclasses_of_built_in_types():
    assert Pair(1, 2).swapped() == (2, 1) and isinstance(Pair(1, 2), tuple) and Pair(1, 2)._asdict()["left"] == 1
    assert Heat.HIGH == 2 and Heat(1) is Heat.LOW and list(Heat) == [1, 2] and Colour["RED"].value == "red"
    pile = Pile([1])
    pile.append(2)
    assert (pile, pile.top(), json.dumps(pile)) == ([1, 2], 2, "[1, 2]")
    assert kitchen.tally("aab") == {"a": 2, "b": 1} and isinstance(kitchen.tally(""), collections.Counter)
    assert kitchen.keys_of({1: 2}) == {1}


def test_state_and_identity(shelf):
    items = [1]
    own = Shelf(items)
    assert own.add(2) is own and own.items is items and items == [1, 2]
    items.append(3)
    assert (own.size, 3 in own, 4 in own, own[-1], list(own)) == (3, True, False, 3, items)
    assert same(items) is items and kitchen.copied(items) is not items and not hasattr(own, "nothing")
    assert isinstance(shelf, Shelf) and vars(shelf) == {"items": [1]} and Shelf.made >= 2


@pytest.mark.parametrize("again", [False, True])
def test_arguments_change_in_place(again):
    rows = [SHARED[:], [9, 8]]
    rows.append(rows[0])
    assert kitchen.sort_rows(rows) is None and rows == [[1, 2, 3], [8, 9], [1, 2, 3]] and rows[0] is rows[2]


def test_generators():
    numbers = kitchen.naturals()
    assert inspect.isgenerator(numbers) and (next(numbers), numbers.send(5), next(numbers)) == (0, 5, 6)
    assert sum(itertools.islice(kitchen.naturals(), 50_000)) == sum(range(50_000))
    assert apply(list, (number * 2 for number in range(3))) == [0, 2, 4]


def test_callbacks():
    heard, error = [], KeyError("mine")

    def fail():
        raise error

    apply(heard.append, 1)
    assert heard == [1] and apply(lambda *a, **k: (a, k), 1, b=2) == ((1,), {"b": 2})
    assert apply(str.upper, "a") == "A" and apply(operator.itemgetter(1), "ab") == "b" and apply(lambda: same(4)) == 4
    with pytest.raises(KeyError) as raised:
        apply(fail)
    assert raised.value is error
    decorated = kitchen.twice(square)
    assert (decorated(2), decorated.calls, decorated.__name__) == (16, 1, "square")
    assert list(inspect.signature(kitchen.shout).parameters) == ["source", "target"]


def test_fakes_and_mocks():
    class Listener:
        def __init__(self):
            self.seen, self.name = [], "new"

        def hear(self, text, loud):
            self.seen.append(text)
            return self

    listener, mocked = Listener(), mock.MagicMock(return_value=5)
    assert kitchen.notify(listener) is listener and (listener.seen, listener.name) == (["direct", "news"], "changed")
    assert apply(mocked, Point(1, 1)) == 5 and apply(len, mocked) == 0
    mocked.assert_called_once_with(Point(1, 1))


def test_context_managers():
    with kitchen.ignoring(KeyError) as place:
        raise KeyError(place)


def test_output_and_input(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Ada\n1\n2\n"))
    kitchen.greet()
    assert tuple(capsys.readouterr()) == ("Name? Hello, Ada\n", "done\n") and kitchen.total_of_input() == 3
    monkeypatch.setattr("builtins.input", lambda _: "Bo")
    kitchen.greet()
    assert capsys.readouterr().out == "Hello, Bo\n"


def test_files(tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("quiet")
    assert kitchen.shout(str(tmp_path / "in.txt"), tmp_path / "out.txt") == tmp_path / "out.txt"
    assert (tmp_path / "out.txt").read_text() == "QUIET"
    monkeypatch.chdir(tmp_path)
    with open("in.txt") as file:
        assert kitchen.first_line("out.txt") == "QUIET" and apply(list, file) == ["quiet"]


def test_patches(monkeypatch):
    with mock.patch("kitchen.roll", return_value=2):
        assert kitchen.doubled_roll() == 4
    with mock.patch("random.randint", return_value=3), mock.patch("builtins.open", mock.mock_open(read_data="x\n")):
        assert (kitchen.roll(), kitchen.first_line("any")) == (3, "x\n")
    monkeypatch.setenv("KITCHEN", "open")
    monkeypatch.setattr(sys, "argv", ["kitchen", "-v"])
    random.seed(5)
    assert kitchen.setting() == ("open", ["-v"]) and kitchen.roll() == random.Random(5).randint(1, 10**9)


def test_warnings_and_logs(caplog):
    with pytest.warns(DeprecationWarning, match="old"), caplog.at_level(logging.INFO):
        kitchen.complain()
    assert caplog.record_tuples == [("kitchen", logging.INFO, "2 cooks")]


def test_time():
    fresh, start = kitchen.Fresh(0.2), time.perf_counter()
    assert kitchen.in_threads(lambda seconds: time.sleep(seconds), [0.15] * 4) and fresh.is_fresh()
    assert time.perf_counter() - start == pytest.approx(0.15, abs=0.04)
    time.sleep(0.1)
    assert not fresh.is_fresh()


def test_threads():
    counter = kitchen.Counter()
    threads = [threading.Thread(target=counter.add) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counter.value == 2
    with ThreadPoolExecutor(2) as pool:
        assert sorted(each.result() for each in as_completed([pool.submit(same, n) for n in (1, 2)])) == [1, 2]


def test_processes():
    assert kitchen.in_processes(square, [1, 2, 3]) == [1, 4, 9]


async def fetch(key):
    await asyncio.sleep(1)
    return key * 2


@pytest.mark.asyncio
async def test_async(ticker):
    start = time.monotonic()
    assert await asyncio.gather(later(1), later(2), kitchen.fetch_all(fetch, [1, 2])) == [1, 2, [2, 4]]
    assert time.monotonic() - start == pytest.approx(1, abs=0.01)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(later(1, 9), 0.5)
    assert [number async for number in kitchen.countdown(2)] == [2, 1] and ticker.ticks == 3
    assert inspect.iscoroutinefunction(later) and await asyncio.to_thread(same, 1) == 1


def test_async_from_a_plain_test():
    assert asyncio.run(later(1, 0.01)) == 1 and kitchen.fetch_all_now(fetch, [1, 2]) == [2, 4]


class TestWithAnAsyncFixture:
    @pytest.fixture
    async def answer(self):
        self.ready = await later(True)
        return 42

    async def test_in_a_class(self, answer):
        assert self.ready and await later(answer) == 42


class TestWithUnittest(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        cls.shelf = Shelf([1])

    async def test_async_case(self):
        self.assertEqual(await later(self.shelf.size, 0.01), 1)

    def test_sub_tests(self):
        for number in range(kitchen.LIMIT):
            with self.subTest(number):
                self.assertDictEqual(kitchen.tally([number]), {number: 1})
        with self.assertRaisesRegex(KitchenError, "no pie") as caught:
            kitchen.cook("pie")
        self.assertEqual(caught.exception.code, 7)
