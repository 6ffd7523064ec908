"""Starting, signalling and waiting for processes, and the locks that they share."""

import _multiprocessing
import _posixsubprocess
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grader.inside.runtime.children import is_our_python
from grader.inside.runtime.patching import Function, replace_function, replace_method
from grader.inside.runtime.simulation.page import deadline_in, has_passed
from grader.inside.runtime.simulation.scheduler import scheduler

if TYPE_CHECKING:
    from grader.inside.runtime.simulation.clock import SimulatedClock

_real_waitid = os.waitid


def _until_child_ends(kind: int, id: int, options: int) -> None:
    def has_news() -> bool:
        try:
            return _real_waitid(kind, id, options | os.WNOHANG | os.WNOWAIT) is not None
        except OSError:
            return True  # the real call raises it

    while not options & os.WNOHANG and (me := scheduler.current()) and not has_news():
        scheduler.wait(me, check=has_news)


def _acquire_semaphore(real: Function, lock: Any, block: bool = True, timeout: float | None = None) -> Any:
    if not (me := scheduler.current()):
        return real(lock, block, timeout)
    deadline = deadline_in(timeout)
    while not (taken := real(lock, False)) and block and (timeout is None or timeout > 0) and not has_passed(deadline):
        scheduler.wait(me, deadline, lambda: not lock._is_zero())
    me.activity += taken
    return taken


def _release_semaphore(real: Function, lock: Any, *args: Any) -> Any:
    scheduler.wrote()
    return real(lock, *args)


def install(clock: "SimulatedClock") -> None:
    def fork(real: Function) -> Any:
        origin = clock.origin().stack
        if pid := real():
            clock.started_child(pid, is_program=False, joins=True)
        elif clock.has_joined:
            clock.join(origin)
        return pid

    def spawning(program_of: Callable[..., Any]) -> Function:
        def spawn(real: Function, *args: Any, **kwargs: Any) -> Any:
            pid, program = real(*args, **kwargs), program_of(*args)
            clock.started_child(pid, is_program=True, joins=program is not None and is_our_python(program))
            return pid

        return spawn

    def disturbing(real: Function, *args: Any) -> Any:
        outcome = real(*args)
        clock.disturbed()
        return outcome

    def until_child_ends(kind: int, id: int, options: int) -> None:
        if kind in (os.P_ALL, os.P_PGID):
            clock.spawner.stop()
        _until_child_ends(kind, id, options)

    def waitpid(real: Function, pid: int, options: int) -> Any:
        kind, id = (os.P_PID, pid) if pid > 0 else (os.P_ALL, 0) if pid == -1 else (os.P_PGID, -pid)
        until_child_ends(kind, id, options | os.WEXITED)
        return real(pid, options)

    def waitid(real: Function, kind: int, id: int, options: int) -> Any:
        until_child_ends(kind, id, options)
        return real(kind, id, options)

    def system(_: Function, command: Any) -> int:
        return os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", command], os.environ), 0)[1]

    replace_function(os, "fork", fork)
    replace_function(
        _posixsubprocess, "fork_exec", spawning(lambda _, paths, *__: next(filter(os.path.isfile, paths), None))
    )
    for name in ("posix_spawn", "posix_spawnp"):
        replace_function(os, name, spawning(lambda path, *_: path))
    replace_function(os, "system", system)
    for name in ("kill", "killpg"):
        replace_function(os, name, disturbing)
    for name in ("waitpid", "wait4"):
        replace_function(os, name, waitpid)
    replace_function(os, "wait", lambda _: os.waitpid(-1, 0))
    replace_function(os, "wait3", lambda _, options: os.wait4(-1, options))
    replace_function(os, "waitid", waitid)
    semaphore = _multiprocessing.SemLock
    real_acquire = semaphore.acquire
    replace_method(semaphore, "acquire", _acquire_semaphore)
    replace_method(semaphore, "__enter__", lambda _, lock: _acquire_semaphore(real_acquire, lock))
    for name in ("release", "__exit__"):
        replace_method(semaphore, name, _release_semaphore)
