"""Each case busy-waits for the given time."""

import asyncio
import itertools
import multiprocessing
import queue
import select
import selectors
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta


def _future(seconds):
    return ThreadPoolExecutor().submit(time.sleep, seconds)


def on_a_future(seconds):
    future = _future(seconds)
    while not future.done():
        pass


def on_a_thread(seconds):
    thread = threading.Timer(seconds, list)
    thread.start()
    while thread.is_alive():
        continue


def on_a_process(seconds):
    process = multiprocessing.Process(target=time.sleep, args=(seconds,))
    process.start()
    while process.is_alive():
        pass


def on_a_list(seconds):
    results = []
    threading.Timer(seconds, results.append, ["item"]).start()
    while not results:
        pass


def on_a_queue(seconds):
    results = queue.Queue()
    threading.Timer(seconds, results.put, ["item"]).start()
    while True:
        with suppress(queue.Empty):
            return results.get_nowait()


def on_a_lock(seconds):
    lock = threading.Lock()
    lock.acquire()
    threading.Timer(seconds, lock.release).start()
    while not lock.acquire(blocking=False):
        pass


def on_a_socket(seconds):
    ours, theirs = socket.socketpair()
    ours.setblocking(False)
    threading.Timer(seconds, theirs.send, [b"x"]).start()
    while True:
        with suppress(BlockingIOError):
            return ours.recv(1).decode()


def on_select(seconds):
    ours, theirs = socket.socketpair()
    threading.Timer(seconds, theirs.send, [b"x"]).start()
    while not select.select([ours], [], [], 0)[0]:
        pass


def counting_its_turns(seconds):
    future, turns = _future(seconds), 0
    while not future.done():
        turns += 1


def in_a_for_loop(seconds):
    future = _future(seconds)
    for _ in itertools.count():
        if future.done():
            break


def with_an_inner_loop(seconds):
    futures = [_future(seconds), _future(seconds / 2)]
    while not all(future.done() for future in futures):
        pass


def in_two_threads(seconds):
    with ThreadPoolExecutor() as pool:
        list(pool.map(on_a_future, [seconds, seconds / 2]))


def with_sleeps_of_zero(seconds):
    future = _future(seconds)
    while not future.done():
        time.sleep(0)


def with_short_sleeps(seconds):
    future = _future(seconds)
    while not future.done():
        time.sleep(0.001)


def on_the_monotonic_clock(seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        pass


def on_the_time_of_day(seconds):
    deadline = datetime.now() + timedelta(seconds=seconds)
    while datetime.now() < deadline:
        pass


def on_a_flag_or_a_deadline(seconds):
    future, deadline = _future(seconds * 10), time.time() + seconds
    while not future.done() and time.time() < deadline:
        pass


async def yielding_to_the_loop(seconds):
    task = asyncio.create_task(asyncio.sleep(seconds))
    while not task.done():
        await asyncio.sleep(0)


async def rescheduling_a_callback(seconds):
    loop, future, done = asyncio.get_running_loop(), _future(seconds), asyncio.Event()

    def look():
        loop.call_soon(done.set if future.done() else look)

    look()
    await done.wait()


def weeding_a_list_of_futures(seconds):
    pending = [_future(seconds)] * 50
    while pending:
        pending = [future for future in pending if not future.done()]


def with_tiny_sleeps(seconds):
    future = _future(seconds)
    while not future.done():
        time.sleep(0.00001)


class _Flag:
    __slots__ = ("polls", "raised")

    def __init__(self):
        self.raised, self.polls = False, 0

    def is_raised(self):
        return self.raised


def on_a_slot(seconds):
    flag = _Flag()
    threading.Timer(seconds, setattr, [flag, "raised", True]).start()
    while not flag.is_raised():
        pass


def counting_in_the_same_object(seconds):
    flag = _Flag()
    threading.Timer(seconds, setattr, [flag, "raised", True]).start()
    while not flag.raised:
        flag.polls += 1


def computing_until_it_is_told_to_stop(seconds):
    stop, value = threading.Event(), 1
    threading.Timer(seconds, stop.set).start()
    while not stop.is_set():
        value = abs(value * 3 % 1_000_003)


def with_a_bound_that_is_never_reached(seconds):
    future = _future(seconds)
    for _ in range(10**9):
        if future.done():
            break


def _turns_on_a_socket_beside_much_data(selector, read_clock):
    """The count of turns is hidden in the end of a long list, where no change is seen."""
    ours, theirs = socket.socketpair()
    threading.Timer(0.5, theirs.send, [b"."]).start()
    watching, data = getattr(selectors, selector)(), [0] * 1000
    watching.register(ours, selectors.EVENT_READ)
    while not watching.select(0):
        data[-1] += 1
        if read_clock:
            time.monotonic()
    return data[-1]
