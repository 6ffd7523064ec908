"""Each case computes for a while, and gives the sum of the numbers below its argument."""

import hashlib
import itertools
import queue
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor


def _beside_a_sleeper(case, limit):
    """The clock has somewhere to jump to, should it take the computation for a wait."""
    ThreadPoolExecutor().submit(time.sleep, 30)
    return globals()[case](limit)


def for_loop(limit):
    total = 0
    for number in range(limit):
        total += number
    return total


def while_loop(limit):
    total = number = 0
    while number < limit:
        total, number = total + number, number + 1
    return total


def search_that_ends_early(limit):
    total = 0
    for number in range(limit * 2):
        if number == limit:
            break
        total += number
    return total


def emptying_a_list(limit):
    numbers, total = list(range(limit)), [0]
    while numbers:
        total[0] += numbers.pop()
    return total[0]


def filling_a_table_in_place(limit):
    table = [0] * 100
    while table[0] < limit:
        table[1] += table[0]
        table[0] += 1
    return table[1]


def without_the_gil(limit):
    hashlib.pbkdf2_hmac("sha256", b"word", b"salt", limit // 2)
    return sum(range(limit))


def until_a_cpu_clock_says_so(limit):
    until = time.process_time() + 0.1
    while time.process_time() < until:
        pass
    return sum(range(limit))


def in_threads(limit):
    with ThreadPoolExecutor() as pool:
        return max(pool.map(while_loop, [limit] * 2))


def in_a_process(limit):
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(while_loop, limit).result(timeout=0.001)


class _Cursor:
    __slots__ = ("at", "done", "total")

    def __init__(self):
        self.at, self.total, self.done = 0, 0, False

    def step(self, limit):
        self.total += self.at
        self.at += 1
        self.done = self.at == limit
        return self.done


def in_slots(limit):
    cursor = _Cursor()
    while cursor.at < limit:
        cursor.total += cursor.at
        cursor.at += 1
    return cursor.total


def until_a_method_says_so(limit):
    cursor = _Cursor()
    while not cursor.step(limit):
        pass
    return cursor.total


def until_a_method_sets_a_flag(limit):
    cursor = _Cursor()
    while not cursor.done:
        cursor.step(limit)
    return cursor.total


def until_it_sets_a_flag_itself(limit):
    total, number, done = 0, 0, False
    while not done:
        total, number = total + number, number + 1
        if number == limit:
            done = True
    return total


def asking_whether_to_stop(limit):
    stop, total, number = threading.Event(), 0, 0
    while number < limit and not stop.wait(0) and not stop.is_set():
        total, number = total + number, number + 1
    return total


def until_an_iterator_is_empty(limit):
    numbers, total = iter(range(limit)), 0
    try:
        while True:
            total += next(numbers)
    except StopIteration:
        return total


def draining_a_queue(limit):
    numbers, total = queue.SimpleQueue(), 0
    for number in range(limit):
        numbers.put(number)
    while not numbers.empty():
        total += numbers.get()
    return total


def two_steps_back_and_three_forward(limit):
    total = number = 0
    while number < limit:
        total += number
        number -= 2
        number += 3
    return total


def by_a_negative_step(limit):
    total = number = 0
    while number < limit:
        total += number
        number -= -1
    return total


def with_a_counter_that_a_function_moves_too(limit):
    def forward():
        nonlocal number, total
        total, number = total + number, number + 2

    total = number = 0
    while number < limit:
        forward()
        number -= 1
    return total


def _numbers():
    number = 0
    while True:
        yield number
        number += 1


def from_an_endless_generator(limit):
    return sum(itertools.islice(_numbers(), limit))


_count = _sum = 0


def _add_one_more():
    global _count, _sum
    _sum, _count = _sum + _count, _count + 1
    return _count


def through_globals(limit):
    while _add_one_more() < limit:
        pass
    return _sum
