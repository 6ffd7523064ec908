"""Each case computes for a while, and gives the sum of the numbers below its argument."""

import hashlib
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
