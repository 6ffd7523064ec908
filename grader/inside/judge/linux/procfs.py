"""Reading /proc. A process may vanish at any moment, so each reader raises OSError or passes it over."""

import os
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
    memory: int  # bytes; counts pages shared after a fork once for each process


def read(path: str) -> bytes:
    # Apart, because an ended process's `syscall` opens only for root and then reads only for its user.
    file = _ask(path, os.open, path, os.O_RDONLY)
    try:
        content = b""
        while len(chunk := _ask(path, os.read, file, 65536)) > 3000:  # /proc gives up to a page at a time
            content += chunk
        return content + chunk
    finally:
        os.close(file)


def mode_of(path: str) -> int:
    return _ask(path, os.stat, path).st_mode


def _ask(path: str, call: Callable[..., _Answer], *arguments: object) -> _Answer:
    """Without SYS_PTRACE, as on Gradescope, even root may look into a process only as that process's user."""
    try:
        return call(*arguments)
    except PermissionError:
        if os.geteuid():
            raise
    owner = os.stat("/".join(path.split("/")[:3]))
    try:
        # Our real and saved ids stay root's, so that user can neither signal nor trace us meanwhile.
        os.setegid(owner.st_gid)
        os.seteuid(owner.st_uid)
        return call(*arguments)
    finally:
        os.seteuid(0)
        os.setegid(os.getgid())


def threads_of(process: int) -> list[str]:
    return [f"/proc/{process}/task/{thread}" for thread in os.listdir(f"/proc/{process}/task")]


def children_of(thread: str) -> list[int]:
    return list(map(int, read(f"{thread}/children").split()))


def own_children() -> list[int]:
    return children_of(f"/proc/self/task/{os.getpid()}")


def descendants() -> list[int]:
    found = own_children()
    for process in found:
        with suppress(OSError):
            for thread in threads_of(process):
                with suppress(OSError):
                    found += children_of(thread)
    return found


def usage_of(processes: list[int]) -> Usage:
    """CPU time includes children that have been reaped, by these processes or by us."""
    ticks = threads = alive = pages = 0
    for process in processes:
        with suppress(OSError):
            fields = read(f"/proc/{process}/stat").rpartition(b")")[2].split()
            ticks += sum(map(int, fields[11:15]))
            if fields[0] != b"Z":
                threads, alive = threads + int(fields[17]), alive + 1
            pages += int(fields[21])
    return Usage(ticks / _CLOCK_TICKS + sum(os.times()[2:4]), threads, alive, pages * _PAGE_SIZE)


def proportional_memory(processes: list[int]) -> int:
    """Exact where `Usage.memory` over-counts, but slow."""
    kilobytes = 0
    for process in processes:
        with suppress(OSError, IndexError):
            kilobytes += int(read(f"/proc/{process}/smaps_rollup").partition(b"\nPss:")[2].split()[0])
    return kilobytes * 1024


def seconds_kept_waiting() -> float | None:
    """How long this process has been ready to run with no core to run on."""
    try:
        return int(read("/proc/self/schedstat").split()[1]) / 1e9
    except OSError:
        return None
