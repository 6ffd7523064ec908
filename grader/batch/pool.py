"""A pool of worker processes that Ctrl-C can stop at any moment.

ProcessPoolExecutor cannot be used. Its workers get the terminal's Ctrl-C while they start, and print tracebacks, and
on Python 3.11.2 its shutdown hangs if a worker ends while tasks are cancelled. Here each worker has a session of its
own, and ends when its standard input closes, which also happens if the parent is killed.
"""

import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn

from grader.batch import worker

_Call = Callable[[], Any]


class WorkerPool(Executor):
    """Each worker is served by one daemon thread. A worker that dies fails only its own task, and is replaced."""

    def __init__(self, size: int) -> None:
        self._tasks: SimpleQueue[tuple[Future[Any], _Call] | None] = SimpleQueue()
        self._size, self._threads = size, 0
        self._processes: list[_Process] = []
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._tasks.put((future, partial(fn, *args, **kwargs)))
        if self._threads < self._size:
            self._threads += 1
            threading.Thread(target=self._run_tasks, daemon=True).start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Abandons every unfinished task, and waits until the workers have cleaned up."""
        with self._lock:
            self._closed = True
        for _ in range(self._threads):
            self._tasks.put(None)
        for process in self._processes:
            process.close_input()
        for process in self._processes:
            process.wait()

    def _run_tasks(self) -> None:
        process = None
        while task := self._tasks.get():
            future, call = task
            try:
                process = process or self._start_process()
                future.set_result(process.run(call))
            except Exception as error:
                if isinstance(error, BrokenExecutor):
                    process = None
                future.set_exception(error)

    def _start_process(self) -> "_Process":
        with self._lock:
            if self._closed:
                raise BrokenExecutor("The pool has been shut down.")
            self._processes.append(_Process())
            return self._processes[-1]


class _Process:
    def __init__(self) -> None:
        self._scratch = tempfile.mkdtemp(prefix="grade-")
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, self._scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def run(self, call: _Call) -> Any:
        request = pickle.dumps(call)
        try:
            self._input.write(request)
            self._input.flush()
            result, error = pickle.load(self._output)
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            self.close_input()
            raise BrokenExecutor("A worker process died.") from None
        if error:
            raise error
        return result

    def close_input(self) -> None:
        with suppress(OSError):
            self._input.close()

    def wait(self) -> None:
        self._process.wait()
        self._output.close()
        shutil.rmtree(self._scratch, ignore_errors=True)  # a worker that was killed could not remove it


def _serve(scratch: Path) -> NoReturn:
    """The worker's side. A second thread reads the requests, so that it sees the end of the input during a task."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    devnull = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):  # a suite's print() must not get into a reply
        os.dup2(devnull, descriptor)
    calls: SimpleQueue[_Call] = SimpleQueue()

    def read_requests() -> NoReturn:
        try:
            while True:
                calls.put(pickle.load(requests))
        finally:
            try:
                worker.shut_down()
            finally:
                os._exit(0)

    gc.set_threshold(20_000)
    worker.scratch_folder = scratch
    threading.Thread(target=read_requests).start()
    while True:
        try:
            reply = pickle.dumps((calls.get()(), None))
        except BaseException as error:
            reply = pickle.dumps((None, error if isinstance(error, Exception) else RuntimeError(repr(error))))
        with suppress(OSError):  # the parent has gone, and the other thread is ending this process
            replies.write(reply)
            replies.flush()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
