"""The real daemon, behind a socket that a test can take away. To a client, that is the daemon stopping."""

import os
import socket
import socketserver
import tempfile
import threading
from contextlib import contextmanager, suppress

from docker.constants import DEFAULT_UNIX_SOCKET

DAEMON = os.environ.get("DOCKER_HOST", DEFAULT_UNIX_SOCKET).partition("://")[2]


def _copy(source, sink):
    with suppress(OSError):
        while chunk := source.recv(65536):
            sink.sendall(chunk)
    _cut(sink)


def _cut(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay_to_daemon():
    """Gives a value for DOCKER_HOST."""
    clients = []

    class Relay(socketserver.ThreadingUnixStreamServer):
        def verify_request(self, client, _):
            clients.append(client)
            return True

        def finish_request(self, client, _):
            with socket.socket(socket.AF_UNIX) as daemon:
                daemon.connect(DAEMON)
                replies = threading.Thread(target=_copy, args=(daemon, client))
                replies.start()
                _copy(client, daemon)
                replies.join()

    with tempfile.TemporaryDirectory() as folder, Relay(f"{folder}/docker.sock", None) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,)).start()
        try:
            yield f"unix://{relay.server_address}"
        finally:
            relay.shutdown()
            for client in clients:
                _cut(client)
