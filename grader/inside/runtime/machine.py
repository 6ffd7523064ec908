"""Makes the machine look the same in every sandbox, on every host."""

import _socket
import faulthandler
import os
import sys
from typing import Any

from grader.inside.runtime.patching import Function, replace_function, replace_method, when_imported
from grader.inside.settings import CORES, FIRST_EPHEMERAL_PORT, Settings


def pin_machine(settings: Settings) -> None:
    replace_function(os, "cpu_count", lambda _: CORES)
    if sys.version_info >= (3, 13):
        replace_function(os, "process_cpu_count", lambda _: CORES)
    # Its watchdog waits on the real clock, and the judge reports a hang itself.
    replace_function(faulthandler, "dump_traceback_later", lambda *_, **__: None)
    when_imported("_ssl", _skip_certificate_bundles)
    if sys.platform != "win32":
        replace_function(os, "sysconf", lambda real, name: CORES if "NPROCESSORS" in str(name) else real(name))
        replace_function(os, "getloadavg", lambda _: (0.0, 0.0, 0.0))
    if sys.platform == "linux":
        replace_function(os, "sched_getaffinity", lambda _, pid: set(range(CORES)))
        replace_function(os, "sched_setaffinity", lambda _, pid, cores: None)
        _pin_loopback(settings.loopback)
        _mark_shared_memory(settings.name)


def _pin_loopback(own_address: str) -> None:
    """A container has no hosts file. A fixed port is free in every call, whatever else runs on the machine."""

    def by_name(real: Function, host: Any, *args: Any, **kwargs: Any) -> Any:
        return real("127.0.0.1" if host == "localhost" else host, *args, **kwargs)

    def by_address(real: Function, socket: _socket.socket, *args: Any) -> Any:
        match args, socket.family:
            case (*first, ("localhost", *rest) as address), _socket.AF_INET6 if isinstance(address, tuple):
                args = (*first, ("::1", *rest))
            case (*first, (host, int(port)) as address), _socket.AF_INET if isinstance(address, tuple):
                if host in ("localhost", "127.0.0.1", "0.0.0.0", "") and 0 < port < FIRST_EPHEMERAL_PORT:
                    args = (*first, (own_address, port))
                elif host == "localhost":
                    args = (*first, ("127.0.0.1", port))
        return real(socket, *args)

    def bind(real: Function, socket: _socket.socket, address: Any) -> Any:
        if socket.type == _socket.SOCK_STREAM and isinstance(address, tuple) and address[1:2] != (0,):
            socket.setsockopt(_socket.SOL_SOCKET, _socket.SO_REUSEADDR, 1)  # an earlier call may be in TIME_WAIT
        return by_address(real, socket, address)

    for name in ("getaddrinfo", "gethostbyname"):
        replace_function(_socket, name, by_name)
    for name in ("connect", "connect_ex", "sendto"):
        replace_method(_socket.socket, name, by_address)
    replace_method(_socket.socket, "bind", bind)


def _skip_certificate_bundles(ssl: Any) -> None:
    """Each HTTP client parses the public CA bundle, at 20 to 60 ms, though no public server is to be reached."""

    def load(real: Function, context: object, cafile: Any = None, *args: Any, **kwargs: Any) -> None:
        if not str(cafile).endswith(os.path.join("certifi", "cacert.pem")):
            real(context, cafile, *args, **kwargs)

    replace_method(ssl._SSLContext, "load_verify_locations", load)
    replace_method(ssl._SSLContext, "set_default_verify_paths", lambda real, context: None)
    if sys.platform == "win32":
        replace_function(ssl, "enum_certificates", lambda real, store: [])


def _mark_shared_memory(prefix: str) -> None:
    """So that the judge can remove it after the call, on a machine that it shares with others."""
    import _posixshmem

    def marked(real: Function, name: str, *args: Any, **kwargs: Any) -> Any:
        return real(f"/{prefix}.{name.lstrip('/')}", *args, **kwargs)

    for name in ("shm_open", "shm_unlink"):
        replace_function(_posixshmem, name, marked)
