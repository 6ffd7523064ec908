"""A submission's line to the judge: one text line per message, and exactly one reply to each question."""

import _socket
import json
import os
from typing import Any

from grader.inside.settings import Settings


class Link:
    """Borrowed for one exchange, so that threads, signal handlers and finalisers never share one."""

    def __init__(self) -> None:
        try:
            self.socket = _spare.pop()
        except IndexError:
            settings = Settings.from_environment()
            address = settings.control_address
            self.socket = _socket.socket(_socket.AF_UNIX if isinstance(address, str) else _socket.AF_INET)
            self.socket.settimeout(None)
            self.socket.connect(address if isinstance(address, str) else tuple(address))
            if not isinstance(address, str):
                self.socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
                self.send(settings.name, os.getpid())

    def __enter__(self) -> "Link":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            _spare.append(self.socket)
        else:
            # A reply may still be due. Unlike close, shutdown reaches the judge past forked copies.
            self.socket.shutdown(_socket.SHUT_RDWR)
            self.socket.close()

    def send(self, verb: str, detail: object = "") -> None:
        self.socket.sendall(f"{verb} {detail}\n".encode(errors="replace"))

    def receive(self) -> Any:
        line = b""
        while not line.endswith(b"\n"):
            if not (chunk := self.socket.recv(65536)):
                os._exit(1)  # the call is over
            line += chunk
        return json.loads(line)


def tell(verb: str, detail: object = "") -> None:
    with Link() as link:
        link.send(verb, detail)


def ask(verb: str, detail: object = "") -> Any:
    with Link() as link:
        link.send(verb, detail)
        return link.receive()


def _forget_parents_sockets() -> None:
    # The judge knows a process by the socket that it opened.
    while _spare:
        _spare.pop().close()


_spare: list[_socket.socket] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_parents_sockets)
