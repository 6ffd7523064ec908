"""Each case gives a wait, which takes a timeout and is true if its event happened, and that event."""

import concurrent.futures
import os
import queue
import select
import selectors
import signal
import socket
import subprocess
import threading
from contextlib import suppress
from functools import partial
from multiprocessing.pool import ThreadPool

_TIMEOUTS = (TimeoutError, queue.Empty, queue.Full, threading.BrokenBarrierError, subprocess.TimeoutExpired)


def _happened(case, timeout, event_after):
    wait, event = globals()[case]()
    _in_background(lambda: (threading.Event().wait(event_after), event()))
    try:
        return bool(wait(timeout))
    except _TIMEOUTS:
        return False


def _in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _pipe():
    reader, writer = os.pipe()
    return reader, partial(os.write, writer, b"x")


def select_select():
    reader, write = _pipe()
    return lambda timeout: select.select([reader], [], [], timeout)[0] == [reader], write


def select_poll():
    (reader, write), poll = _pipe(), select.poll()
    poll.register(reader, select.POLLIN)
    return lambda timeout: poll.poll(timeout * 1000) == [(reader, select.POLLIN)], write


def select_epoll():
    (reader, write), epoll = _pipe(), select.epoll()
    epoll.register(reader, select.EPOLLIN)
    return lambda timeout: epoll.poll(timeout=timeout) == [(reader, select.EPOLLIN)], write


def _selecting(selector):
    reader, write = _pipe()
    selector.register(reader, selectors.EVENT_READ)
    return selector.select, write


def select_selector():
    return _selecting(selectors.SelectSelector())


def poll_selector():
    return _selecting(selectors.PollSelector())


def epoll_selector():
    return _selecting(selectors.EpollSelector())


def _with_timeout(end, operation):
    def wait(timeout):
        end.settimeout(timeout)
        return operation(end)

    return wait


def _receiving(operation):
    ours, theirs = socket.socketpair()
    return _with_timeout(ours, operation), partial(theirs.send, b"line\n")


def socket_recv():
    return _receiving(lambda end: end.recv(9))


def socket_recv_into():
    return _receiving(lambda end: end.recv_into(bytearray(9)))


def socket_recvfrom():
    return _receiving(lambda end: end.recvfrom(9))


def socket_recvfrom_into():
    return _receiving(lambda end: end.recvfrom_into(bytearray(9)))


def socket_recvmsg():
    return _receiving(lambda end: end.recvmsg(9))


def socket_makefile():
    return _receiving(lambda end: end.makefile().readline())


def socket_default_timeout():
    server = socket.create_server(("127.0.0.1", 0))

    def wait(timeout):
        socket.setdefaulttimeout(timeout)
        return socket.create_connection(server.getsockname()).recv(9)

    return wait, lambda: server.accept()[0].send(b"x")


def socket_accept():
    server = socket.create_server(("127.0.0.1", 0))
    return _with_timeout(server, socket.socket.accept), partial(socket.create_connection, server.getsockname())


def _sending(operation):
    ours, theirs = socket.socketpair()
    ours.setblocking(False)
    with suppress(BlockingIOError):
        while True:
            ours.send(bytes(4096))

    def drain():
        while theirs.recv(65536):
            pass

    return _with_timeout(ours, operation), drain


def socket_send():
    return _sending(lambda end: end.send(b"x"))


def socket_sendall():
    return _sending(lambda end: end.sendall(bytes(2**20)) is None)


def _connect_to_a_full_backlog(timeout):
    server = socket.create_server(("127.0.0.1", 0), backlog=0)
    with socket.create_connection(server.getsockname()):
        try:
            socket.create_connection(server.getsockname(), timeout)
        except TimeoutError:
            return False
    return True


def lock():
    held = threading.Lock()
    held.acquire()
    return lambda timeout: held.acquire(timeout=timeout), held.release


def reentrant_lock():
    held, taken, done = threading.RLock(), threading.Event(), threading.Event()

    def hold():
        with held:
            taken.set()
            done.wait()

    _in_background(hold)
    taken.wait()
    return partial(held.acquire, True), done.set


def _on_a_condition(wait_inside):
    condition, notified = threading.Condition(), []

    def wait(timeout):
        with condition:
            return wait_inside(condition, notified, timeout)

    def notify():
        with condition:
            notified.append(True)
            condition.notify()

    return wait, notify


def condition_wait():
    return _on_a_condition(lambda condition, _, timeout: condition.wait(timeout))


def condition_wait_for():
    return _on_a_condition(lambda condition, notified, timeout: condition.wait_for(notified.copy, timeout))


def event():
    flag = threading.Event()
    return flag.wait, flag.set


def semaphore():
    empty = threading.Semaphore(0)
    return partial(empty.acquire, True), empty.release


def bounded_semaphore():
    empty = threading.BoundedSemaphore(1)
    empty.acquire()
    return partial(empty.acquire, True), empty.release


def barrier():
    meeting = threading.Barrier(2)
    return lambda timeout: meeting.wait(timeout) in (0, 1), meeting.wait


def thread_join():
    done = threading.Event()
    thread = _in_background(done.wait)
    return lambda timeout: thread.join(timeout) or not thread.is_alive(), done.set


def _getting(empty):
    return lambda timeout: empty.get(timeout=timeout), partial(empty.put, "item")


def queue_get():
    return _getting(queue.Queue())


def lifo_queue_get():
    return _getting(queue.LifoQueue())


def priority_queue_get():
    return _getting(queue.PriorityQueue())


def simple_queue_get():
    return _getting(queue.SimpleQueue())


def queue_put():
    full = queue.Queue(1)
    full.put("item")
    return lambda timeout: full.put("item", timeout=timeout) is None, full.get


def _on_a_future(wait):
    future = concurrent.futures.Future()
    return partial(wait, future), partial(future.set_result, True)


def future_result():
    return _on_a_future(concurrent.futures.Future.result)


def future_exception():
    return _on_a_future(lambda future, timeout: future.exception(timeout) is None)


def futures_wait():
    return _on_a_future(lambda future, timeout: concurrent.futures.wait([future], timeout).done)


def futures_as_completed():
    return _on_a_future(lambda future, timeout: list(concurrent.futures.as_completed([future], timeout)))


def executor_map():
    done, pool = threading.Event(), concurrent.futures.ThreadPoolExecutor()
    return lambda timeout: next(pool.map(threading.Event.wait, [done], timeout=timeout)), done.set


def thread_pool_result():
    done, pool = threading.Event(), ThreadPool(1)
    result = pool.apply_async(done.wait)
    return lambda timeout: result.wait(timeout) or result.ready(), done.set


def sigtimedwait():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    return partial(signal.sigtimedwait, [signal.SIGUSR1]), partial(os.kill, os.getpid(), signal.SIGUSR1)


def _child_that_reads_to_the_end(wait):
    reader, writer = os.pipe()
    return partial(wait, reader), partial(os.close, writer)


def subprocess_wait():
    return _child_that_reads_to_the_end(lambda pipe, timeout: subprocess.Popen("cat", stdin=pipe).wait(timeout) == 0)


def subprocess_communicate():
    return _child_that_reads_to_the_end(
        lambda pipe, timeout: subprocess.Popen("cat", stdin=pipe, stdout=subprocess.PIPE).communicate(timeout=timeout)
    )


def subprocess_run():
    return _child_that_reads_to_the_end(lambda pipe, timeout: subprocess.run("cat", stdin=pipe, timeout=timeout))
