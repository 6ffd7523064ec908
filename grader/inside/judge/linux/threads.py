"""What one thread is doing, according to the kernel.

No one file is enough:
- `stat` says S of a thread that was preempted on its way to sleep, and may yet find that it need not.
- `wchan` is 0 until the thread has left the run queue, but is always 0 on some kernels.
- `syscall` says what it waits for, which tells a lock from a disk or a kernel timer, but it
  still shows the old wait while a wake-up is on its way.
"""

import stat
from contextlib import suppress
from enum import Enum

from grader.inside.judge.linux import procfs

SYSTEM_CALLS = {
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
WAITING_CALLS: dict[bytes, str] = {}  # by number; the self-test chooses the table
# Which argument is the timeout, and the value that means "none".
_TIMEOUT_POINTER = {"futex": 3, "select": 4, "pselect6": 4, "ppoll": 2, "rt_sigtimedwait": 2}
_TIMEOUT_MILLISECONDS = {"poll": 2, "epoll_wait": 3, "epoll_pwait": 3}


# Either file changes whenever the thread has run. The first is cheaper, but not every kernel fills it in.
_HISTORY = "schedstat" if procfs.seconds_kept_waiting() is not None else "status"
_kernel_tells_wchan = False  # learnt from the zygote, which is looked at first and has long been asleep


def use_system_calls_of(machine: str) -> None:
    WAITING_CALLS.clear()
    for name, _, number in (pair.partition("=") for pair in SYSTEM_CALLS[machine].split()):
        WAITING_CALLS[number.encode()] = name


class State(Enum):
    BUSY, WAITING, ENDED, ON_TIMED_LOCK, ON_KERNEL_TIMER = range(5)


class Thread:
    def __init__(self, path: str) -> None:
        self.path = path
        self.state = State.BUSY
        self.threads_in_process = 0
        self._history = b""
        self._files: dict[str, procfs.OpenFile] = {}

    def poll(self) -> bool:
        """Returns whether it is as it was at the last poll, and has not run since.

        Only then is `state` to be trusted: it may have woken and gone to sleep elsewhere while that was read.
        """
        fields = self._read("stat").rpartition(b")")[2].split(maxsplit=18)
        letter, self.threads_in_process = fields[0], int(fields[17])
        if letter == b"R":
            self.state = State.BUSY
            return False
        history = letter + self._read(_HISTORY).rpartition(b"\nvoluntary")[2]
        if history == self._history and self.state is not State.BUSY:
            return True
        self._history, self.state = history, State.BUSY
        if letter == b"Z":
            self.state = State.ENDED
        elif letter in b"Tt":  # stopped by a signal
            self.state = State.WAITING
        elif letter == b"S":
            number, *arguments = self._read("syscall").split()
            if (call := WAITING_CALLS.get(number)) and self._sleeps_in(call):
                self.state = _state_in_call(self.path, call, arguments)
        return False

    def children(self) -> list[int]:
        return list(map(int, self._read("children").split()))

    def count_threads(self) -> int:
        """Those of its process."""
        return int(self._read("stat").rpartition(b")")[2].split(maxsplit=18)[17])

    def exists(self) -> bool:
        """This very thread, and not a later one with its id."""
        try:
            return bool(self._read("stat"))
        except OSError:
            return False

    def close(self) -> None:
        for file in self._files.values():
            file.close()

    def _sleeps_in(self, call: str) -> bool:
        """Off the run queue, and not on a FUSE file system, as `connect` is while it looks up a path."""
        global _kernel_tells_wchan
        if (wchan := self._read("wchan")) == b"0":  # which is also the answer to a reader without permission
            wchan = procfs.as_owner(self.path, self._read, "wchan")
        if wchan == b"0":
            return not _kernel_tells_wchan and call != "connect"
        _kernel_tells_wchan = True
        return not wchan.startswith((b"request_wait_answer", b"fuse", b"__fuse"))

    def _read(self, name: str) -> bytes:
        if name not in self._files:
            self._files[name] = procfs.OpenFile(f"{self.path}/{name}")
        return self._files[name].read()


def _state_in_call(thread: str, call: str, arguments: list[bytes]) -> State:
    if call in _TIMEOUT_POINTER:
        timed = State.ON_TIMED_LOCK if call == "futex" else State.ON_KERNEL_TIMER
        return State.WAITING if arguments[_TIMEOUT_POINTER[call]] == b"0x0" else timed
    if call in _TIMEOUT_MILLISECONDS:
        negative = int(arguments[_TIMEOUT_MILLISECONDS[call]], 16) & 2**31
        return State.WAITING if negative else State.ON_KERNEL_TIMER
    if call.endswith("nanosleep"):
        return State.ON_KERNEL_TIMER
    if call.startswith(("read", "write")):
        with suppress(FileNotFoundError):  # another thread has closed it, which does not end the wait
            if stat.S_ISREG(procfs.mode_of(f"{thread}/fd/{int(arguments[0], 16) % 2**32}")):
                return State.BUSY
    return State.WAITING
