"""The judge's non-blocking sockets. No peer can make it wait, or hold more than a bounded buffer."""

import select
import selectors
import socket
import sys
from collections.abc import Callable

from grader.inside.judge.record import CallOver

MAX_CONNECTIONS = 2000
MAX_BUFFERED = 64 * 2**20


class Reactor:
    def __init__(self) -> None:
        self.selector = selectors.DefaultSelector()
        self.connections: set[Connection] = set()
        self.buffered = 0
        self.writes = 0  # how often a peer may have seen a change

    def watch(self, file: int | socket.socket, on_readable: Callable[[], None]) -> None:
        self.selector.register(file, selectors.EVENT_READ, on_readable)

    def watch_too(self, other: "Reactor") -> None:
        """From now on, serving this reactor serves the other too."""
        for key in other.selector.get_map().values():
            self.selector.register(key.fileobj, key.events, key.data)
        other.selector.close()
        other.selector = self.selector

    def listen(self, listener: socket.socket, connect: Callable[[socket.socket], "Connection"]) -> None:
        def accept() -> None:
            while accepted := accept_pending(listener):
                connect(accepted).on_ready()  # its first message was sent before those that we read next
                if len(self.connections) > MAX_CONNECTIONS:
                    raise CallOver("limit", "connections")

        self.watch(listener, accept)

    def serve(self, timeout: float = 0) -> bool:
        """Handle what is ready, waiting that many real seconds for it. Returns whether anything was."""
        if 0 < timeout < 0.001 and sys.platform == "linux":
            select.select([self.selector], [], [], timeout)  # epoll itself rounds up to milliseconds
            timeout = 0
        ready = self.selector.select(timeout)
        for key, _ in ready:
            key.data()
        if self.buffered > MAX_BUFFERED:
            raise CallOver("limit", "traffic")
        return bool(ready)

    def close(self) -> None:
        for connection in self.connections:
            connection.socket.close()
        self.selector.close()


def accept_pending(listener: socket.socket) -> socket.socket | None:
    try:
        return listener.accept()[0]
    except (BlockingIOError, ConnectionError):
        return None


class Connection:
    def __init__(self, reactor: Reactor, peer: socket.socket) -> None:
        self.socket = peer
        self.received = bytearray()
        self.open = self.reading = True
        self._reactor = reactor
        self._unsent = b""
        self._closing = False
        self._events = self._counted = 0
        peer.setblocking(False)
        reactor.connections.add(self)
        self._update()

    def on_received(self) -> None:
        """More is in `received`, or `reading` has turned false."""
        raise NotImplementedError

    def send(self, data: bytes, then_close: bool = False) -> None:
        if self.open:
            self._unsent += data
            self._closing = then_close
            self._reactor.writes += 1
            self._flush()

    def close(self) -> None:
        self.open = self.reading = False
        self._unsent = b""
        self.received.clear()
        self._update()
        self._reactor.connections.discard(self)
        self._reactor.writes += 1
        self.socket.close()

    def on_ready(self) -> None:
        self._flush()
        if not self.reading:
            return
        try:
            chunk = self.socket.recv(2**16)  # a larger buffer would be mapped anew for each message
        except BlockingIOError:
            return
        except OSError:
            chunk = b""
        self.received += chunk
        self.reading = bool(chunk)
        self.on_received()
        self._update()

    def _flush(self) -> None:
        try:
            if self._unsent:
                self._unsent = self._unsent[self.socket.send(self._unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = b""  # reading will find that the peer has gone
        if self._closing and not self._unsent and self.open:
            self.close()
        self._update()

    def _update(self) -> None:
        held = len(self.received) + len(self._unsent)
        self._reactor.buffered += held - self._counted
        self._counted = held
        events = selectors.EVENT_READ * self.reading | selectors.EVENT_WRITE * bool(self._unsent)
        if events != self._events:
            if self._events:
                self._reactor.selector.unregister(self.socket)
            if events:
                self._reactor.selector.register(self.socket, events, self.on_ready)
            self._events = events
