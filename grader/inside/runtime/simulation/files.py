"""Waits on pipes and sockets: reads, writes, select, poll and epoll."""

import _io
import _socket
import errno
import os
import select
import stat
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from grader.inside.runtime.events import note
from grader.inside.runtime.patching import Function, replace_function, replace_method, when_imported
from grader.inside.runtime.simulation.page import deadline_in, has_passed
from grader.inside.runtime.simulation.scheduler import Thread, scheduler
from grader.inside.runtime.simulation.steps import recorder

Ready = TypeVar("Ready")
_new_poll, _real_poll, _real_time = select.poll, type(select.poll()).poll, time.monotonic
_IN, _OUT = select.POLLIN, select.POLLOUT
_UNACKNOWLEDGED, _NOT_SENT = struct.Struct("24xI"), struct.Struct("144xI")  # in the kernel's `tcp_info`
IN_FLIGHT_SECONDS = 0.3  # longer than any delayed acknowledgement
on_connect: list[Callable[[_socket.socket, Any], None]] = []
_written: set[int] = set()  # the sockets that may hold data back


def _wait_for(me: Thread, attempt: Callable[[], Ready], deadline: int | None) -> Ready:
    """`attempt` must not block, and must be harmless to repeat."""

    def check() -> bool:
        try:
            return bool(attempt())
        except (OSError, ValueError):  # another thread has closed the file, which does not end the wait
            return False

    found = attempt()
    while not found and not has_passed(deadline):
        scheduler.wait(me, deadline, check)
        if check():
            found = attempt()
    return found


def _until_ready(me: Thread, file: int, event: int, deadline: int | None = None) -> bool:
    poll = _new_poll()
    poll.register(file, event)
    if _real_poll(poll, 0):
        return True
    if deadline is None and not os.get_blocking(file):
        return True  # the real call raises
    return bool(_wait_for(me, lambda: [1 for _, got in _real_poll(poll, 0) if got != select.POLLNVAL], deadline))


def deliver_held_data() -> None:
    """TCP may hold data back until an acknowledgement that a real timer delays. No time must pass meanwhile."""
    while _written:
        with suppress(OSError, struct.error):
            peer = _socket.socket(fileno=_written.pop())
            try:
                _push(peer)
            finally:
                peer.detach()


def _push(peer: _socket.socket) -> None:
    give_up = _real_time() + IN_FLIGHT_SECONDS
    while _real_time() < give_up:
        info = peer.getsockopt(_socket.IPPROTO_TCP, _socket.TCP_INFO, _NOT_SENT.size)
        if not (_UNACKNOWLEDGED.unpack_from(info)[0] and _NOT_SENT.unpack_from(info)[0]):
            return
        scheduler.wrote()
        if peer.getsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY):
            os.sched_yield()  # the judge would take a sleep for a timer of the submission's
        else:
            peer.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)


# Waiting for any of several files.


def _note_poll(me: Thread) -> None:
    me.polls += 1
    if me.has_spun:
        me.has_spun = False
        note("polled")


def _in_order(ready: list[Ready]) -> list[Ready]:
    recorder.woke_tasks(len(ready))
    return ready[::-1] if scheduler.reversed else ready


def _select(real: Function, read: Any, write: Any, error: Any, timeout: float | None = None) -> Any:
    if me := scheduler.current():
        _note_poll(me)
    if not me or (timeout is not None and timeout <= 0):
        return real(read, write, error, timeout)
    read, write, error = list(read), list(write), list(error)
    found = _wait_for(me, lambda: any(ready := real(read, write, error, 0)) and ready, deadline_in(timeout))
    return tuple(map(_in_order, found or ([], [], [])))


def _poll(real: Function, poll: Any, timeout: float | None = None) -> Any:
    if me := scheduler.current():
        _note_poll(me)
    if not me or timeout == 0:
        return real(poll, timeout)
    deadline = None if timeout is None or timeout < 0 else deadline_in(timeout / 1000)
    return _in_order(_wait_for(me, lambda: real(poll, 0), deadline))


def _epoll(real: Function, epoll: Any, timeout: float | None = None, maxevents: int = -1) -> Any:
    if not (me := scheduler.current()):
        return real(epoll, timeout, maxevents)
    _note_poll(me)
    if not (events := real(epoll, 0, maxevents)) and timeout != 0:
        deadline, poll = None if timeout is None or timeout < 0 else deadline_in(timeout), _new_poll()
        poll.register(epoll.fileno(), _IN)
        while not events and _wait_for(me, lambda: [1 for _, got in _real_poll(poll, 0) if got & _IN], deadline):
            events = real(epoll, 0, maxevents)
    return _in_order(events)


# Sockets.


def _await_socket(me: Thread, socket: _socket.socket, event: int, deadline: int | None) -> None:
    if (file := socket.fileno()) < 0:
        return
    own_timeout = deadline is not None
    if not own_timeout:
        option = socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_RCVTIMEO if event == _IN else _socket.SO_SNDTIMEO, 16)
        seconds, microseconds = struct.unpack("ll", option)
        deadline = deadline_in(seconds + microseconds / 1e6 or None)
    ready = _until_ready(me, file, event, deadline)
    while socket.fileno() < 0 and not has_passed(deadline):  # it was closed meanwhile, and its number used again
        scheduler.wait(me, deadline)
    if not ready:
        raise TimeoutError("timed out") if own_timeout else BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))


def _when_ready(event: int, flags_at: int | None) -> Function:
    def operation(real: Function, socket: _socket.socket, *args: Any, **kwargs: Any) -> Any:
        if not (me := scheduler.current()):
            return real(socket, *args, **kwargs)
        flags = args[flags_at] if flags_at is not None and len(args) > flags_at else kwargs.get("flags", 0)
        if (timeout := socket.gettimeout()) != 0 and not (isinstance(flags, int) and flags & _socket.MSG_DONTWAIT):
            _await_socket(me, socket, event, deadline_in(timeout))
        else:
            _note_poll(me)
        outcome = real(socket, *args, **kwargs)
        me.activity += 1
        scheduler.wrote()  # reading makes room for a writer
        if event == _OUT and socket.family != _socket.AF_UNIX:
            _written.add(socket.fileno())
        return outcome

    return operation


def _send(real: Function, socket: _socket.socket, data: Any, flags: int = 0) -> Any:
    if socket.gettimeout() is None and not flags & _socket.MSG_DONTWAIT and scheduler.current():
        _socket.socket.sendall(socket, data, flags)
        return memoryview(data).nbytes
    scheduler.wrote()
    return _send_some(real, socket, data, flags)


def _sendall(real: Function, socket: _socket.socket, data: Any, flags: int = 0) -> None:
    scheduler.wrote()
    if not (me := scheduler.current()) or (timeout := socket.gettimeout()) == 0:
        real(socket, data, flags)
        return
    deadline, rest = deadline_in(timeout), memoryview(data).cast("B")
    while True:
        if timeout:
            _await_socket(me, socket, _OUT, deadline)
        try:
            sent = _send_some(_real_send, socket, rest, flags | _socket.MSG_DONTWAIT)
        except BlockingIOError:
            if not os.get_blocking(socket.fileno()):
                raise
            _await_socket(me, socket, _OUT, deadline)
            continue
        if not (rest := rest[sent:]):
            return


_real_send, _send_some = _socket.socket.send, _when_ready(_OUT, 1)


def _connect_ex(real: Function, socket: _socket.socket, address: Any) -> Any:
    scheduler.wrote()
    timeout, me = socket.gettimeout(), scheduler.current()
    if not me or timeout == 0 or socket.family == _socket.AF_UNIX:
        status = real(socket, address)
    else:
        socket.settimeout(0)
        try:
            status = real(socket, address)
        finally:
            socket.settimeout(timeout)
        if status == errno.EINPROGRESS:
            connected = _until_ready(me, socket.fileno(), _OUT, deadline_in(timeout))
            status = socket.getsockopt(_socket.SOL_SOCKET, _socket.SO_ERROR) if connected else errno.EWOULDBLOCK
    for listener in on_connect if me else ():
        listener(socket, address)
    return status


def _connect(_: Function, socket: _socket.socket, address: Any) -> None:
    if status := _socket.socket.connect_ex(socket, address):
        timed_out = status == errno.EWOULDBLOCK and socket.gettimeout() and socket.family != _socket.AF_UNIX
        raise TimeoutError("timed out") if timed_out else OSError(status, os.strerror(status))


# Pipes and terminals.


def _before_read(file: int) -> None:
    if (me := scheduler.current()) and isinstance(file, int) and file >= 0:
        # `subprocess` waits here for the child's exec, which needs no turn.
        if sys._getframe(3).f_code.co_name != "_execute_child":
            _until_ready(me, file, _IN)
        me.activity += 1
        scheduler.wrote()


def _read(real: Function, file: int, *args: Any) -> Any:
    _before_read(file)
    return real(file, *args)


def _is_regular(file: int) -> bool:
    return stat.S_ISREG(os.fstat(file).st_mode)


def _read_into(real: Function, raw: Any, buffer: Any) -> Any:
    if raw.readable():
        _before_read(raw.fileno())
    return real(raw, buffer)


def _read_raw(real: Function, raw: Any, size: int | None = -1) -> Any:
    if not raw.readable() or _is_regular(raw.fileno()) or not scheduler.current():
        return real(raw, size)
    if size is None or size < 0:
        return raw.readall()
    _before_read(raw.fileno())
    return real(raw, size)


def _read_all(real: Function, raw: Any) -> Any:
    file = raw.fileno()
    if not scheduler.current() or _is_regular(file) or not os.get_blocking(file):
        return real(raw)
    return b"".join(iter(lambda: os.read(file, 65536), b""))


def _write_in_pieces(file: int, data: Any, write: Callable[[Any], Any]) -> Any:
    if not (me := scheduler.current()):
        return write(data)
    status = os.fstat(file)
    # The judge empties the output's pipe at its own pace, which must not decide who runs.
    if not (stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode)) or status.st_ino == _output_pipe[0]:
        return write(data)
    me.activity += 1
    if not os.get_blocking(file) or not (rest := memoryview(data).cast("B")):
        scheduler.wrote()
        return write(data)
    size = len(rest)
    while rest:
        _until_ready(me, file, _OUT)
        scheduler.wrote()
        rest = rest[write(rest[: select.PIPE_BUF]) :]
    return size


def _after(real: Function, *args: Any) -> Any:
    scheduler.wrote()
    return real(*args)


_output_pipe = [0]


def know_output_pipe() -> None:
    """For the caller's process. Its forks inherit this, and other children wait for the pipe like any other."""
    _output_pipe[0] = os.fstat(1).st_ino


def _patch_select(select: Any) -> None:
    replace_function(select, "select", _select)
    replace_method(type(select.poll()), "poll", _poll)
    replace_method(select.epoll, "poll", _epoll)


def install() -> None:
    when_imported("select", _patch_select)
    socket = _socket.socket
    for name, flags_at in dict(recv=1, recv_into=2, recvfrom=1, recvfrom_into=2, recvmsg=2, recvmsg_into=2).items():  # noqa: C408
        replace_method(socket, name, _when_ready(_IN, flags_at))
    replace_method(socket, "_accept", _when_ready(_IN, None))
    replace_method(socket, "sendto", _when_ready(_OUT, None))
    replace_method(socket, "sendmsg", _when_ready(_OUT, 2))
    replace_method(socket, "send", _send)
    replace_method(socket, "sendall", _sendall)
    replace_method(socket, "connect_ex", _connect_ex)
    replace_method(socket, "connect", _connect)
    for name in ("shutdown", "close"):
        replace_method(socket, name, _after)
    replace_function(os, "close", _after)
    for name in ("read", "readv"):
        replace_function(os, name, _read)
    replace_function(os, "write", lambda real, file, data: _write_in_pieces(file, data, lambda part: real(file, part)))
    replace_method(
        _io.FileIO, "write", lambda real, raw, data: _write_in_pieces(raw.fileno(), data, lambda part: real(raw, part))
    )
    replace_method(_io.FileIO, "readinto", _read_into)
    replace_method(_io.FileIO, "read", _read_raw)
    replace_method(_io.FileIO, "readall", _read_all)
