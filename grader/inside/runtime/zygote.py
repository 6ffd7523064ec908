"""A copy of the judge from before it has read anything. Each fork server is forked from it, which saves a start.

The zygote and the fork server take turns at one socket. The zygote reads an environment and forks, and the fork
server serves until the judge ends it.
"""

import _socket
import _thread
import json
import os
import resource
import select
import sys
import time
from typing import NoReturn

from grader.inside.prctl import PR_SET_CHILD_SUBREAPER, set_option

MAX_OPEN_FILES = 8192


def start_zygote() -> tuple[int, int]:
    """Returns its socket, and the pipe to which its descendants print.

    Call this before importing anything that would keep a reference to the real clock.
    """
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, MAX_OPEN_FILES), hard))
    ours, theirs = _socket.socketpair()
    output, printed = os.pipe()
    os.fchmod(printed, 0o666)  # so that another user can open /dev/stdout
    if not os.fork():
        ours.close()
        nothing = os.open(os.devnull, os.O_RDONLY)
        for number, file in enumerate((nothing, printed, printed)):
            os.dup2(file, number)  # so that no descendant holds the host's streams
        for file in (nothing, output, printed):
            os.close(file)
        _serve(theirs)
    theirs.close()
    os.close(printed)
    os.set_blocking(output, False)
    if os.getpid() != 1:  # a worker whose parent has ended must stay in sight; process 1 adopts it anyway
        set_option(PR_SET_CHILD_SUBREAPER, True)
    return ours.detach(), output


def _serve(judge: _socket.socket) -> NoReturn:
    try:
        known_program, pipe = _start_known_program()
        from grader.inside.runtime import fork_server
        from grader.inside.runtime.simulation import install  # noqa: F401 - once, for all fork servers

        judge.send(b".")
        judge.recv(1)
        os.close(pipe)
        os.waitpid(known_program, 0)
        while line := _read_line(judge):
            if not (child := os.fork()):
                os.environ.clear()
                os.environ.update(json.loads(line))
                time.tzset()
                del sys.argv[1:]
                fork_server.serve(judge)
                os._exit(0)
            if os.waitpid(child, 0)[1]:
                break
            judge.send(b"ended\n")
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(1)


def _start_known_program() -> tuple[int, int]:
    """Three threads that wait in three ways, for the judge's self-test. Closing the pipe ends them."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.close(writing)
        lock = _thread.allocate_lock()
        lock.acquire()
        _thread.start_new_thread(lock.acquire, ())
        _thread.start_new_thread(select.select, ([reading], [], []))
        os.read(reading, 1)
        os._exit(0)
    os.close(reading)
    return child, writing


def _read_line(judge: _socket.socket) -> bytes:
    line = b""
    while not line.endswith(b"\n") and (chunk := judge.recv(65536)):
        line += chunk
    return line
