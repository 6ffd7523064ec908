"""What a spawned worker finds and leaves behind. The test fills in the last line."""

import atexit
import builtins
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress

_changed = []
_kept_open = []


def _look(pipe):
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    pipe.send(
        {
            "globals": [_changed, hasattr(builtins, "planted")],
            "environment": [os.environ.get("ADDED"), os.environ.get("USER")],
            "folder": os.path.basename(os.getcwd()),
            "signals": [signal.getsignal(signal.SIGHUP).name, signal.getsignal(signal.SIGUSR1).name, list(blocked)],
            "its parent started it": os.getppid() == multiprocessing.parent_process().pid,
        }
    )


def inherits():
    _changed.append(1)
    builtins.planted = os.environ["ADDED"] = "yes"
    del os.environ["USER"]
    os.mkdir("inner"), os.chdir("inner")
    signal.signal(signal.SIGHUP, signal.SIG_IGN), signal.signal(signal.SIGUSR1, print)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
    ours, theirs = multiprocessing.Pipe()
    _started(_look, theirs)
    return ours.recv()


def _write(name, seconds=0):
    time.sleep(seconds)
    _kept_open.append(open(name, "w"))  # noqa: SIM115
    _kept_open[-1].write("written")


def _leave_work():
    _write("unflushed")
    threading.Thread(target=_write, args=["by a thread", 2]).start()
    atexit.register(_write, "at exit")


def leaves():
    _started(_leave_work).join()
    return {name: os.path.getsize(name) for name in os.listdir()}


def ends():
    ways = [(sys.exit, 3), (sys.exit, "why"), (int, "x"), (os._exit, 7), (signal.raise_signal, signal.SIGKILL), (int,)]
    children = [_started(*way) for way in ways]
    return [child.join() or child.exitcode for child in children]


def closes_its_pipe():
    ours, theirs = multiprocessing.Pipe()
    _started(id, theirs), _started(time.sleep, 9)
    theirs.close()
    with suppress(EOFError):
        ours.recv()
    return round(time.monotonic())


def waits_for_any_child():
    with suppress(ChildProcessError):
        return os.wait()
    child = _started(sys.exit, 5)
    return child.join() or child.exitcode


def _started(target, *args):
    child = multiprocessing.get_context(METHOD).Process(target=target, args=args)
    child.start()
    return child


METHOD = None
