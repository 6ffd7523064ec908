"""TCP connections to the submission's server, for the host's clients. Each does one thing at a time."""

import errno
import os
import select
import socket
import struct
from collections.abc import Callable
from contextlib import suppress

from grader.inside.judge.reactor import Reactor
from grader.inside.protocol.host import Close, Completed, Connect, Receive, Send
from grader.inside.settings import FIRST_EPHEMERAL_PORT

# Fixed, so that a client that does not read stalls its server after the same amount on every machine.
BUFFER_BYTES = 65536
HANDSHAKE_SECONDS = 0.02  # on loopback it is immediate, unless the server's backlog is full


class Clients:
    def __init__(self, network: Reactor, loopback: str, complete: Callable[[Completed], None]) -> None:
        self._network, self._loopback, self._complete = network, loopback, complete
        self._sockets: dict[int, socket.socket] = {}
        self._pending: dict[int, Connect | Send | Receive] = {}

    def act(self, action: Connect | Send | Receive | Close) -> None:
        self._pending.pop(action.client, None)
        if not isinstance(action, Close):
            self._pending[action.client] = action
        elif action.how != "cancel" and (peer := self._sockets.get(action.client)):
            self._network.writes += 1
            with suppress(OSError):
                if action.how == "write":
                    peer.shutdown(socket.SHUT_WR)
                else:
                    _close(self._sockets.pop(action.client), reset=action.how == "reset")

    def retry(self) -> bool:
        """Go on with what is pending. Returns whether the server may have seen a change."""
        changed = refused = False
        for client, action in list(self._pending.items()):
            try:
                if not isinstance(action, Connect):
                    changed |= self._send(action) if isinstance(action, Send) else self._receive(action)
                elif not (refused and action.until_listening):
                    if self._connect(action):
                        return True  # one at a time, so that the server can accept each before its backlog fills
                    refused = True
            except BlockingIOError:
                continue
            except OSError as error:
                number = error.errno or errno.EIO
                self._finish(Completed(client, error=errno.errorcode.get(number, "EIO"), reason=os.strerror(number)))
        return changed

    def close(self) -> None:
        for peer in self._sockets.values():
            _close(peer, reset=True)

    def _connect(self, action: Connect) -> bool:
        peer = socket.socket()
        peer.setblocking(False)
        for option in (socket.SO_RCVBUF, socket.SO_SNDBUF):
            peer.setsockopt(socket.SOL_SOCKET, option, BUFFER_BYTES)
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        peer.connect_ex((self._loopback if action.port < FIRST_EPHEMERAL_PORT else "127.0.0.1", action.port))
        answered = any(select.select([], [peer], [peer], HANDSHAKE_SECONDS))
        if answered and not (status := peer.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
            self._sockets[action.client] = peer
            return self._finish(Completed(action.client))
        peer.close()
        if answered and not action.until_listening:
            raise OSError(status, "")
        return False

    def _send(self, action: Send) -> bool:
        if rest := action.data[self._socket(action.client).send(action.data) :]:
            self._pending[action.client] = action._replace(data=rest)
            return True
        return self._finish(Completed(action.client))

    def _receive(self, action: Receive) -> bool:
        return self._finish(Completed(action.client, self._socket(action.client).recv(action.size)))

    def _socket(self, client: int) -> socket.socket:
        if client not in self._sockets:
            raise OSError(errno.EBADF, "")
        return self._sockets[client]

    def _finish(self, completed: Completed) -> bool:
        del self._pending[completed.client]
        self._complete(completed)
        return True


def _close(peer: socket.socket, reset: bool) -> None:
    if reset:
        with suppress(OSError):
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    peer.close()
