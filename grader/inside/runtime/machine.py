"""Makes the machine look the same in every sandbox, on every host."""

import _socket
import faulthandler
import os
import sys
from typing import Any

from grader.inside.patching import Function, replace_function, replace_method
from grader.inside.settings import CORES, Settings


def pin_machine(settings: Settings) -> None:
    replace_function(os, "cpu_count", lambda _: CORES)
    replace_function(os, "process_cpu_count", lambda _: CORES)
    replace_function(os, "sched_getaffinity", lambda _, pid: set(range(CORES)))
    replace_function(os, "sched_setaffinity", lambda _, pid, cores: None)
    replace_function(os, "sysconf", lambda real, name: CORES if "NPROCESSORS" in str(name) else real(name))
    # Its watchdog waits on the real clock, and the judge reports a hang itself.
    replace_function(faulthandler, "dump_traceback_later", lambda *_, **__: None)
    if sys.platform == "linux":
        _know_localhost()
        _mark_shared_memory(settings.name)


def _know_localhost() -> None:
    """A container without networking has no hosts file."""

    def by_name(real: Function, host: Any, *args: Any, **kwargs: Any) -> Any:
        return real("127.0.0.1" if host == "localhost" else host, *args, **kwargs)

    def by_address(real: Function, socket: _socket.socket, *args: Any) -> Any:
        if args and isinstance(address := args[-1], tuple) and address[:1] == ("localhost",):
            args = (*args[:-1], ("::1" if socket.family == _socket.AF_INET6 else "127.0.0.1", *address[1:]))
        return real(socket, *args)

    for name in ("getaddrinfo", "gethostbyname"):
        replace_function(_socket, name, by_name)
    for name in ("bind", "connect", "connect_ex", "sendto"):
        replace_method(_socket.socket, name, by_address)


def _mark_shared_memory(prefix: str) -> None:
    """So that the judge can remove it after the call, on a machine that it shares with others."""
    import _posixshmem

    def marked(real: Function, name: str, *args: Any, **kwargs: Any) -> Any:
        return real(f"/{prefix}.{name.lstrip('/')}", *args, **kwargs)

    for name in ("shm_open", "shm_unlink"):
        replace_function(_posixshmem, name, marked)
