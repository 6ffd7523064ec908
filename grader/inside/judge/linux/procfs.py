"""Reading /proc. A process may vanish at any moment, so each reader raises OSError or passes it over."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

_CLOCK_TICKS = os.sysconf("SC_CLK_TCK")
_PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")
_Answer = TypeVar("_Answer")


class Usage(NamedTuple):
    cpu_seconds: float
    threads: int
    processes: int  # like the threads, only those alive
    memory: int  # bytes, estimated


class OpenFile:
    """Kept open, since reading again costs a fraction of opening again."""

    def __init__(self, path: str) -> None:
        # Apart from reading, because an ended process's `syscall` opens only for root and reads only for its user.
        self._path, self._file = path, _try_as_owner(path, os.open, path, os.O_RDONLY)

    def read(self) -> bytes:
        content = b""
        # The kernel gives up to a page at a time, so a nearly full one may not be the last.
        while len(chunk := _try_as_owner(self._path, os.pread, self._file, 4096, len(content))) > 3000:
            content += chunk
        return content + chunk

    def close(self) -> None:
        os.close(self._file)


def read(path: str) -> bytes:
    file = OpenFile(path)
    try:
        return file.read()
    finally:
        file.close()


def mode_of(path: str) -> int:
    return _try_as_owner(path, os.stat, path).st_mode


def _try_as_owner(path: str, call: Callable[..., _Answer], *arguments: object) -> _Answer:
    try:
        return call(*arguments)
    except PermissionError:
        return as_owner(path, call, *arguments)


def as_owner(path: str, call: Callable[..., _Answer], *arguments: object) -> _Answer:
    """Without SYS_PTRACE, as on Gradescope, even root may look into a process only as that process's user."""
    if os.geteuid():
        return call(*arguments)
    owner = os.stat("/".join(path.split("/")[:3]))
    try:
        # Our real and saved ids stay root's, so that user can neither signal nor trace us meanwhile.
        os.setegid(owner.st_gid)
        os.seteuid(owner.st_uid)
        return call(*arguments)
    finally:
        os.seteuid(0)
        os.setegid(os.getgid())


def main_thread_of(process: int) -> str:
    return f"/proc/{process}/task/{process}"


def threads_of(process: int) -> list[str]:
    return [f"/proc/{process}/task/{thread}" for thread in os.listdir(f"/proc/{process}/task")]


def children_of(thread: str) -> list[int]:
    return list(map(int, read(f"{thread}/children").split()))


def own_children() -> list[int]:
    return children_of(main_thread_of(os.getpid()))


def descendants(enough: int = sys.maxsize) -> list[int]:
    found, listed, seen = list[int](), own_children(), set[str]()
    for process in listed:
        if len(found) >= enough:
            break
        if str(process) not in seen:  # gVisor lists each thread of a child as a child
            found.append(process)
            with suppress(OSError):
                for thread in threads_of(process):
                    seen.add(thread.rpartition("/")[2])
                    with suppress(OSError):
                        listed += sorted(children_of(thread))
    return found


def usage_of(processes: list[int]) -> Usage:
    """CPU time includes children that have been reaped, by these processes or by us."""
    ticks = threads = alive = pages = largest = 0
    for process in processes:
        with suppress(OSError):
            fields = read(f"/proc/{process}/stat").rpartition(b")")[2].split()
            ticks += sum(map(int, fields[11:15]))
            if fields[0] != b"Z":
                threads, alive = threads + int(fields[17]), alive + 1
            # Pages shared since a fork count for the one who faulted them in.
            pages += min(int(fields[21]), int(fields[7]))
            largest = max(largest, int(fields[21]))
    return Usage(ticks / _CLOCK_TICKS + sum(os.times()[2:4]), threads, alive, max(pages, largest) * _PAGE_SIZE)


def cpu_seconds_of(process: int) -> float:
    try:
        return sum(map(int, read(f"/proc/{process}/stat").rpartition(b")")[2].split()[11:13])) / _CLOCK_TICKS
    except OSError:
        return 0


def exact_memory_of(processes: list[int]) -> int:
    """In bytes. Use it sparingly: it needs a lock that a process may hold for as long as it likes."""
    kilobytes = 0
    for process in processes:
        with suppress(OSError, IndexError):
            kilobytes += int(read(f"/proc/{process}/smaps_rollup").partition(b"\nPss:")[2].split()[0])
    return kilobytes * 1024


def seconds_kept_waiting() -> float | None:
    """How long this process has been ready to run with no core to run on."""
    try:
        _, waited, turns = map(int, read("/proc/self/schedstat").split())
    except OSError:
        return None
    return waited / 1e9 if turns else None
