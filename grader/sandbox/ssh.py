"""A daemon at an ssh:// address, reached as the `docker` command does: `ssh HOST docker system dial-stdio`.

docker-py's own transport needs paramiko, which it then imports for every user at every start.
"""

import shlex
import socket
import subprocess
import threading
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool
from urllib3.connection import HTTPConnection

from grader.errors import SandboxUnavailable
from grader.sandbox.daemon import Daemon, describe

_CHUNK_BYTES = 65536


class _Connection(HTTPConnection):
    """One ssh process behind a socket pair, so that timeouts and `shutdown` work as on any other socket."""

    def __init__(self, *args: Any, command: list[str], errors: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self._command, self._errors = command, errors

    def connect(self) -> None:
        pipe = subprocess.PIPE
        ssh = subprocess.Popen(
            self._command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            # After Ctrl-C, the connection is still needed to remove the container.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.sock, other_end = socket.socketpair()
        self.sock.settimeout(self.timeout)
        threading.Thread(target=self._relay, args=(ssh, other_end), daemon=True).start()

    def _relay(self, ssh: Any, peer: socket.socket) -> None:
        def send_requests() -> None:
            with suppress(OSError, ValueError):
                while chunk := peer.recv(_CHUNK_BYTES):
                    ssh.stdin.write(chunk)
                    ssh.stdin.flush()
            ssh.terminate()

        threading.Thread(target=send_requests, daemon=True).start()
        with peer, suppress(OSError), ssh:
            while chunk := ssh.stdout.read1():
                peer.sendall(chunk)
            self._errors[:] = [ssh.stderr.read().decode(errors="replace").strip()]
            peer.shutdown(socket.SHUT_RDWR)


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _Adapter(HTTPAdapter):
    def __init__(self, pool: _Pool) -> None:
        super().__init__()
        self._pool = pool

    def get_connection_with_tls_context(self, *_: Any, **__: Any) -> _Pool:
        return self._pool

    def request_url(self, request: PreparedRequest, proxies: object) -> str:
        return request.path_url


class _SshDaemon(Daemon):
    def __init__(self, adapter: _Adapter) -> None:
        self._adapter = adapter
        super().__init__("tcp://localhost:2375")  # only the Host header comes from this address

    def get_adapter(self, url: str) -> _Adapter:
        return self._adapter


def connect_over_ssh(address: str) -> Daemon:
    url = urlsplit(address)
    command = [
        *("ssh", "-T", "-o", "BatchMode=yes"),
        *(("-l", url.username) if url.username else ()),
        *(("-p", str(url.port)) if url.port else ()),
        *("--", url.hostname or "", "docker"),
        *(("--host", shlex.quote(f"unix://{url.path}")) if url.path.strip("/") else ()),
        *("system", "dial-stdio"),
    ]
    errors: list[str] = []
    try:
        return _SshDaemon(_Adapter(_Pool("localhost", maxsize=4, command=command, errors=errors)))
    except Exception as error:
        raise SandboxUnavailable(
            f"Docker at {address} cannot be reached. Check that `ssh` logs in there without a question or a "
            f"password, and that `docker info` works there. Cause: {''.join(errors) or describe(error)}"
        ) from None
