"""Whether everything below the judge is waiting, so that the clock may jump.

Idle means: every thread is blocked in a call that only the judge or another of those threads can end,
and none has run between two looks. A thread's state letter is not enough. It reads S while a thread is
still on its way to sleep, and while it waits for a FUSE file system. The kernel writes `syscall` only
once the thread has really left the CPU, and it says what the thread waits for.
"""

import os
import stat
import time
from enum import Enum

from grader.inside.judge.linux import procfs
from grader.inside.judge.record import CallOver

# A wait for the GIL is timed too, but within 5 ms it ends or starts again.
KERNEL_TIMER_PATIENCE = 0.1

_ENDED = b"ended"
_NUMBERS = {
    "x86_64": (
        "read=0 write=1 poll=7 readv=19 writev=20 select=23 pause=34 nanosleep=35 connect=42 accept=43 "
        "sendto=44 recvfrom=45 sendmsg=46 recvmsg=47 wait4=61 fcntl=72 flock=73 rt_sigtimedwait=128 "
        "rt_sigsuspend=130 futex=202 restart_syscall=219 clock_nanosleep=230 epoll_wait=232 waitid=247 "
        "pselect6=270 ppoll=271 epoll_pwait=281 accept4=288"
    ),
    "aarch64": (
        "epoll_pwait=22 fcntl=25 flock=32 read=63 write=64 readv=65 writev=66 pselect6=72 ppoll=73 waitid=95 "
        "futex=98 nanosleep=101 clock_nanosleep=115 restart_syscall=128 rt_sigsuspend=133 "
        "rt_sigtimedwait=137 accept=202 connect=203 sendto=206 recvfrom=207 sendmsg=211 recvmsg=212 "
        "accept4=242 wait4=260"
    ),
}
_WAITING_CALLS = {
    number.encode(): name for name, number in (pair.split("=") for pair in _NUMBERS.get(os.uname().machine, "").split())
}
# Which argument is the timeout, and the value that means "none".
_TIMEOUT_POINTER = {"futex": 3, "select": 4, "pselect6": 4, "ppoll": 2, "rt_sigtimedwait": 2}
_TIMEOUT_MILLISECONDS = {"poll": 2, "epoll_wait": 3, "epoll_pwait": 3}


class _State(Enum):
    BUSY, WAITING, ON_KERNEL_TIMER, SLEEPING_FOR_REAL = range(4)


def can_see_idleness() -> bool:
    """Call this while we have a child."""
    try:
        return bool(_WAITING_CALLS and procfs.read(f"/proc/{procfs.own_children()[0]}/syscall"))
    except OSError:
        return False


class Idleness:
    def __init__(self) -> None:
        self.threads = self.processes = 0  # those alive when all was last idle
        self._last_busy = ""
        self._timed: tuple[dict[str, bytes], float] = {}, 0.0

    def idle(self) -> bool:
        try:
            if self._last_busy and procfs.read(f"{self._last_busy}/syscall") == b"running\n":
                return False
        except OSError:
            self._last_busy = ""
        try:
            return self._look_twice()
        except (FileNotFoundError, ProcessLookupError, PermissionError):  # it is ending, or changing its user
            return False

    def _look_twice(self) -> bool:
        processes = procfs.own_children()
        children = list(processes)
        switches: dict[str, bytes] = {}
        timed: dict[str, _State] = {}
        for process in processes:
            for thread in procfs.threads_of(process):
                state, switches[thread] = _state_of(thread)
                if state is _State.BUSY:
                    self._last_busy = thread
                    return False
                if state is not _State.WAITING:
                    timed[thread] = state
                processes += procfs.children_of(thread)
        if any(_state_of(thread) != (timed.get(thread, _State.WAITING), seen) for thread, seen in switches.items()):
            return False
        threads = [thread for process in processes for thread in procfs.threads_of(process)]
        if threads != list(switches) or children != procfs.own_children():
            return False
        ended = sum(seen.endswith(_ENDED) for seen in switches.values())
        self.threads, self.processes = len(threads) - ended, len(processes) - ended
        if timed:
            self._notice_kernel_timers(timed, switches)
        return not timed

    def _notice_kernel_timers(self, timed: dict[str, _State], switches: dict[str, bytes]) -> None:
        if switches != self._timed[0]:
            self._timed = switches, time.monotonic()
        overdue = time.monotonic() - self._timed[1] > KERNEL_TIMER_PATIENCE
        for thread, state in timed.items():
            if overdue or state is _State.SLEEPING_FOR_REAL:
                program = procfs.read(f"{thread}/comm").decode(errors="replace").strip()
                raise CallOver("real-wait", f"a timer in the program `{program}`")


def _state_of(thread: str) -> tuple[_State, bytes]:
    """The state, and the counts of context switches, which change whenever the thread has run."""
    number, *arguments = procfs.read(f"{thread}/syscall").split()
    if number == b"running":
        return _State.BUSY, b""
    status = procfs.read(f"{thread}/status")
    letter = status[status.index(b"\nState:") + 8]
    switches = status[status.rindex(b"\nvoluntary_ctxt") :]
    if letter in b"ZTt":  # ended or stopped
        return _State.WAITING, switches + _ENDED * (letter in b"Z")
    call = _WAITING_CALLS.get(number) if letter in b"S" else None
    return _state_in_call(thread, call, arguments), switches


def _state_in_call(thread: str, call: str | None, arguments: list[bytes]) -> _State:
    if call is None:
        return _State.BUSY
    if call in _TIMEOUT_POINTER:
        return _State.WAITING if arguments[_TIMEOUT_POINTER[call]] == b"0x0" else _State.ON_KERNEL_TIMER
    if call in _TIMEOUT_MILLISECONDS:
        negative = int(arguments[_TIMEOUT_MILLISECONDS[call]], 16) & 2**31
        return _State.WAITING if negative else _State.ON_KERNEL_TIMER
    if call.endswith("nanosleep"):
        return _State.SLEEPING_FOR_REAL
    if call.startswith(("read", "write")):
        on_disk = stat.S_ISREG(procfs.mode_of(f"{thread}/fd/{int(arguments[0], 16) % 2**32}"))
        return _State.BUSY if on_disk else _State.WAITING
    return _State.WAITING
