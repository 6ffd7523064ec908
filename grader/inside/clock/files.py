"""Timed waits on files: select, poll, epoll and socket timeouts.

Each blocks for real, with no timeout, on its files and on the link where the judge's timer will ring.
"""

import _socket
import errno
import os
import select
from collections.abc import Callable
from typing import Any, TypeVar

from grader.inside.clock.page import now_ticks, to_ticks
from grader.inside.link import Link
from grader.inside.patching import Function, replace_function, replace_method

Ready = TypeVar("Ready")
_Poll = type(select.poll())
_real_poll = _Poll.poll


def _wait(deadline: int, ready: Callable[[], Ready], block: Callable[[int], object]) -> Ready:
    """`ready` must not block; `block` must, until one of the files or the given one is ready."""
    while not (found := ready()) and now_ticks() < deadline:
        with Link() as link:
            link.send("sleep", deadline)
            block(link.socket.fileno())
            if now_ticks() < deadline:
                link.send("wake")
            link.receive()
    return found


def _wait_on_file(file: int, event: int, deadline: int) -> bool:
    poll = select.poll()
    poll.register(file, event)
    return bool(_poll_until(poll, deadline))


def _poll_until(poll: Any, deadline: int) -> Any:
    def block(timer: int) -> None:
        poll.register(timer, select.POLLIN)
        try:
            _real_poll(poll)
        finally:
            poll.unregister(timer)

    return _wait(deadline, lambda: _real_poll(poll, 0), block)


def _deadline(seconds: float) -> int:
    return now_ticks() + to_ticks(seconds)


def _select(real: Function, read: Any, write: Any, error: Any, timeout: float | None = None) -> Any:
    if timeout is None or timeout <= 0:
        return real(read, write, error, timeout)
    read, write, error = list(read), list(write), list(error)

    def ready() -> Any:
        found = real(read, write, error, 0)
        return found if any(found) else None

    return _wait(_deadline(timeout), ready, lambda timer: real([*read, timer], write, error)) or ([], [], [])


def _poll(real: Function, poll: Any, timeout: float | None = None) -> Any:
    if timeout is None or timeout <= 0:
        return real(poll, timeout)
    return _poll_until(poll, _deadline(timeout / 1000))


def _epoll(real: Function, epoll: Any, timeout: float | None = None, maxevents: int = -1) -> Any:
    if timeout is None or timeout <= 0:
        return real(epoll, timeout, maxevents)
    deadline = _deadline(timeout)
    while not (events := real(epoll, 0, maxevents)):
        if not _wait_on_file(epoll.fileno(), select.POLLIN, deadline):
            break
    return events


def _await_socket(socket: _socket.socket, event: int, deadline: int) -> None:
    if socket.fileno() >= 0 and not _wait_on_file(socket.fileno(), event, deadline):
        raise TimeoutError("timed out")


def _when_ready(event: int) -> Function:
    def operation(real: Function, socket: _socket.socket, *args: Any, **kwargs: Any) -> Any:
        if timeout := socket.gettimeout():
            _await_socket(socket, event, _deadline(timeout))
        return real(socket, *args, **kwargs)

    return operation


def _sendall(real: Function, socket: _socket.socket, data: Any, flags: int = 0) -> None:
    if not (timeout := socket.gettimeout()):
        real(socket, data, flags)
        return
    deadline, rest = _deadline(timeout), memoryview(data).cast("B")
    while True:
        _await_socket(socket, select.POLLOUT, deadline)
        if not (rest := rest[_socket.socket.send(socket, rest, flags) :]):
            return


def _connect_ex(real: Function, socket: _socket.socket, address: Any) -> Any:
    if not (timeout := socket.gettimeout()):
        return real(socket, address)
    socket.settimeout(0)
    try:
        status = real(socket, address)
    finally:
        socket.settimeout(timeout)
    if status != errno.EINPROGRESS:
        return status
    if not _wait_on_file(socket.fileno(), select.POLLOUT, _deadline(timeout)):
        return errno.EWOULDBLOCK
    return socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_ERROR)


def _connect(real: Function, socket: _socket.socket, address: Any) -> None:
    if not socket.gettimeout():
        real(socket, address)
    elif status := _socket.socket.connect_ex(socket, address):
        raise (TimeoutError("timed out") if status == errno.EWOULDBLOCK else OSError(status, os.strerror(status)))


def install() -> None:
    replace_function(select, "select", _select)
    replace_method(_Poll, "poll", _poll)
    replace_method(select.epoll, "poll", _epoll)
    for name in ("recv", "recv_into", "recvfrom", "recvfrom_into", "recvmsg", "recvmsg_into", "_accept"):
        replace_method(_socket.socket, name, _when_ready(select.POLLIN))
    for name in ("send", "sendto", "sendmsg"):
        replace_method(_socket.socket, name, _when_ready(select.POLLOUT))
    replace_method(_socket.socket, "sendall", _sendall)
    replace_method(_socket.socket, "connect_ex", _connect_ex)
    replace_method(_socket.socket, "connect", _connect)
