"""Timed waits between processes. A process is slow to start, so all of them run at once, in threads."""

import multiprocessing
import multiprocessing.connection
import queue
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

_QUICK_METHOD = "spawn"  # the host looks for such a line, and then interpreters start from the spawner
_TIMEOUTS = (TimeoutError, multiprocessing.TimeoutError, queue.Empty, queue.Full, threading.BrokenBarrierError)


def _timed(wait, timeout):
    began = time.monotonic()
    try:
        happened = bool(wait(timeout))
    except _TIMEOUTS:
        happened = False
    return [happened, time.monotonic() - began]


def _time_all(waits, timeout):
    with ThreadPoolExecutor(len(waits)) as pool:
        return dict(zip(waits, pool.map(partial(_timed, timeout=timeout), waits.values()), strict=True))


def _inside(condition, action, *arguments):
    with condition:
        return action(*arguments)


def _wait_in_child(shared, timeout, report):
    condition = shared["condition"]
    waits = {
        "lock": partial(shared["lock"].acquire, True),
        "reentrant_lock": partial(shared["reentrant_lock"].acquire, True),
        "semaphore": partial(shared["semaphore"].acquire, True),
        "event": shared["event"].wait,
        "condition": partial(_inside, condition, condition.wait),
        "barrier": lambda timeout: shared["barrier"].wait(timeout) in (0, 1),
        "queue_get": partial(shared["empty"].get, True),
        "queue_put": lambda timeout: shared["full"].put("item", True, timeout) is None,
        "pipe_poll": shared["pipe"].poll,
        "connection_wait": partial(multiprocessing.connection.wait, [shared["pipe"]]),
    }
    report.send(_time_all(waits, timeout))


def in_a_child(method, timeout, event_after):
    """The child waits, and the parent makes each event happen."""
    context = multiprocessing.get_context(method)
    ours, theirs = context.Pipe()
    locks = {"lock": context.Lock(), "reentrant_lock": context.RLock(), "semaphore": context.BoundedSemaphore()}
    shared = locks | {"event": context.Event(), "condition": context.Condition(), "barrier": context.Barrier(2)}
    shared |= {"empty": context.Queue(), "full": context.Queue(1), "pipe": theirs}
    for lock in locks.values():
        lock.acquire()
    shared["full"].put("item")
    context.Process(target=_wait_in_child, args=(shared, timeout, theirs)).start()
    if not ours.poll(event_after):
        for lock in locks.values():
            lock.release()
        shared["event"].set()
        _inside(shared["condition"], shared["condition"].notify)
        shared["barrier"].wait()
        shared["empty"].put("item")
        shared["full"].get()
        ours.send("item")
    return ours.recv()


def in_the_parent(method, timeout, event_after):
    """The parent waits, for children that sleep."""
    context = multiprocessing.get_context(method)
    child = context.Process(target=time.sleep, args=(event_after,))
    child.start()
    manager = context.Manager()
    managed = manager.Event()
    pool, executor = context.Pool(2), ProcessPoolExecutor(1, context)
    future = executor.submit(time.sleep, event_after)
    result, results = pool.apply_async(time.sleep, (event_after,)), pool.imap(time.sleep, [event_after])
    threading.Timer(event_after, managed.set).start()
    waits = {
        "process_join": lambda timeout: child.join(timeout) or not child.is_alive(),
        "pool_get": lambda timeout: result.get(timeout) is None,
        "pool_wait": lambda timeout: result.wait(timeout) or result.ready(),
        "pool_imap": lambda timeout: results.next(timeout) is None,
        "executor_result": lambda timeout: future.result(timeout) is None,
        "manager_event": managed.wait,
    }
    return _time_all(waits, timeout)


def poll_without_waiting():
    ours, _theirs = multiprocessing.Pipe()
    return multiprocessing.connection.wait([ours], timeout=0)
