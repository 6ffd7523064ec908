"""The memory of the whole container. It counts what no process shows, such as a memfd or a socket's buffer."""

import os
from contextlib import suppress
from functools import cache

from grader.inside.judge.linux import procfs

_USAGE_FILES = ("/sys/fs/cgroup/memory.current", "/sys/fs/cgroup/memory/memory.usage_in_bytes")  # versions 2 and 1


def memory_held() -> int | None:
    """In bytes, less the cached files that the kernel can drop. None outside a container of the judge's own."""
    if not (files := _own_files()):
        return None
    usage, parts = files[0].read(), dict(line.split() for line in files[1].read().splitlines())
    return int(usage) - int(parts[b"active_file"]) - int(parts[b"inactive_file"])


@cache
def _own_files() -> tuple[procfs.OpenFile, procfs.OpenFile] | None:
    """A group that others share would let their use of memory change a verdict."""
    for usage in _USAGE_FILES if os.getpid() == 1 else ():
        with suppress(OSError):
            if b"1" in procfs.read(f"{os.path.dirname(usage)}/cgroup.procs").split():
                return procfs.OpenFile(usage), procfs.OpenFile(f"{os.path.dirname(usage)}/memory.stat")
    return None
