"""A copy of the judge from before it has read anything. Each nursery is forked from it, which saves a start.

Founder and nursery take turns at one socket: the founder reads a line and forks; the nursery serves
until it is dismissed.
"""

import _socket
import json
import os
import resource
import sys
import time
from typing import NamedTuple, NoReturn

from grader.inside.prctl import PR_SET_CHILD_SUBREAPER, switch_on

MOST_OPEN_FILES = 8192


class Founder(NamedTuple):
    socket: _socket.socket
    output: int  # all that nurseries and submissions print


def start_founder() -> Founder:
    """Call this before importing anything that would keep a real clock or wait for itself."""
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, MOST_OPEN_FILES), hard))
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
        switch_on(PR_SET_CHILD_SUBREAPER)
    return Founder(ours, output)


def _serve(judge: _socket.socket) -> NoReturn:
    try:
        from grader.inside.clock import files, locks, readings, timers  # noqa: F401 - once, for all nurseries
        from grader.inside.runtime import children, interpreter, nursery  # noqa: F401

        while line := _read_line(judge):
            if not (child := os.fork()):
                environment, preload = json.loads(line)
                os.environ.clear()
                os.environ.update(environment)
                time.tzset()
                del sys.argv[1:]
                interpreter.prepare_interpreter()
                nursery.serve(judge, preload)
                os._exit(0)
            if os.waitpid(child, 0)[1]:
                break
            judge.send(b"dismissed\n")
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(1)


def _read_line(judge: _socket.socket) -> bytes:
    line = b""
    while not line.endswith(b"\n") and (chunk := judge.recv(65536)):
        line += chunk
    return line
