"""Starts the interpreters of multiprocessing's `spawn` and `forkserver` methods with a fork, at a tenth of the cost.

The spawner is a copy of the caller's process from before any of the student's code has run, so its forks are as fresh
as a new interpreter. Each is made an orphan, which the caller adopts, so that it is the caller's child as usual.
Wherever the spawner cannot be used, a real interpreter is started.
"""

import _io
import _signal
import _socket
import atexit
import gc
import marshal
import os
import sys
from array import array
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

from grader.inside.prctl import PR_SET_CHILD_SUBREAPER, set_option
from grader.inside.runtime import loader
from grader.inside.runtime.children import is_our_python
from grader.inside.runtime.patching import Function, replace_function
from grader.inside.runtime.simulation.scheduler import scheduler

if TYPE_CHECKING:
    from grader.inside.runtime.simulation.clock import SimulatedClock

MAX_REQUEST_BYTES, MAX_FILES = 2**18, 253  # the kernel sends no more in one message
_real_fork, _real_waitpid = os.fork, os.waitpid


class Spawner:
    def __init__(self, clock: "SimulatedClock") -> None:
        self._clock = clock
        self._pid = self._owner = 0
        self.is_forking = False  # then the child that joins is the spawner itself

    def start(self) -> None:
        """For the caller's process, before it imports the submission."""
        if "multiprocessing.popen_spawn_posix" not in sys.modules:  # the host saw no sign that it will be needed
            return
        loader.compiled()
        self._socket, theirs = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
        self.is_forking = True
        pid = os.fork()
        self.is_forking = False
        if not pid:
            try:
                self._socket.close()
                self._serve(theirs)
            finally:
                os._exit(1)
        self._pid, self._owner = pid, os.getpid()
        theirs.close()
        replace_function(sys.modules["multiprocessing.util"], "spawnv_passfds", self._spawn)

    def stop(self) -> None:
        """A wait for any child must not find one that the student has not started."""
        if self._owner == os.getpid():
            self._owner = 0
            os.kill(self._pid, _signal.SIGKILL)
            with suppress(ChildProcessError):  # SIGCHLD is ignored
                _real_waitpid(self._pid, 0)

    def _spawn(self, real: Function, program: Any, command: list[Any], files: list[Any]) -> Any:
        if self._owner == os.getpid() and scheduler.current() and is_our_python(program):
            set_option(PR_SET_CHILD_SUBREAPER, True)
            try:
                with suppress(OSError):
                    if pid := self._ask([*map(os.fsdecode, command)], sorted({0, 1, 2, *map(int, files)})):
                        self._clock.started_child(pid, is_program=True, joins=True)
                        return pid
            finally:
                set_option(PR_SET_CHILD_SUBREAPER, False)
        return real(program, command, files)

    def _ask(self, command: list[str], files: list[int]) -> int:
        """Returns the new process's id, or 0 if the spawner has ended. No other thread runs meanwhile."""
        ignored = [number for number in _signal.valid_signals() if _signal.getsignal(number) == _signal.SIG_IGN]
        blocked = _signal.pthread_sigmask(_signal.SIG_BLOCK, ())
        request = marshal.dumps((command, files, dict(os.environ), os.getcwd(), ignored, blocked))
        self._socket.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, array("i", files))])
        while me := scheduler.current():
            scheduler.let_other_processes_go(me)
            with suppress(BlockingIOError):
                return int(self._socket.recv(32, _socket.MSG_DONTWAIT) or 0)
        return 0

    def _serve(self, caller: _socket.socket) -> None:
        while (message := caller.recvmsg(MAX_REQUEST_BYTES, _socket.CMSG_SPACE(4 * MAX_FILES)))[0]:
            files, (reading, writing) = list(array("i", message[1][0][2])), os.pipe()
            if not (parent := _real_fork()):
                if pid := _real_fork():
                    os.write(writing, b"%d" % pid)
                    os._exit(0)
                for file in (caller.detach(), reading, writing):
                    os.close(file)
                self._become_interpreter(files, *marshal.loads(message[0]))
            _real_waitpid(parent, 0)
            for file in (*files, writing):
                os.close(file)
            reply = os.read(reading, 32)
            os.close(reading)
            self._clock.started_child(int(reply), is_program=False, joins=True)
            caller.send(reply)

    def _become_interpreter(
        self,
        received: list[int],
        command: list[str],
        numbers: list[int],
        environment: dict[str, str],
        folder: str,
        ignored: list[int],
        blocked: set[int],
    ) -> NoReturn:
        """Takes on what a new program would inherit, and runs the text after `-c`."""
        _renumber(received, numbers)
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(folder)
        for number in ignored:
            _signal.signal(number, _signal.SIG_IGN)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, blocked)
        text, *arguments = command[command.index("-c") + 1 :]
        sys.orig_argv, sys.argv = command, ["-c", *arguments]
        self._clock.join_as_child()
        _exit(_status_of(text))


def _renumber(files: list[int], numbers: list[int]) -> None:
    """Each goes by way of a high number, since one may have the number that another is to get."""
    first = max(*files, *numbers) + 1
    for offset, file in enumerate(files):
        os.dup2(file, first + offset)
        os.close(file)
    for offset, number in enumerate(numbers):
        os.dup2(first + offset, number)
        os.close(first + offset)


def _status_of(text: str) -> int:
    try:
        exec(text, {"__name__": "__main__"})
    except SystemExit as exit:
        return exit.code or 0 if isinstance(exit.code, int | None) else 1
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


def _exit(status: int) -> NoReturn:
    """What can be seen of an interpreter's exit. The rest would copy every page that this process shares."""
    with suppress(BaseException):
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if issubclass(type(each), _io._IOBase):
            with suppress(Exception):
                each.flush()
    os._exit(status)
