"""One selector, with a buffer for each connection."""

import selectors
import socket
import time
from collections.abc import Callable

from wire import address_of, body_of, request_for


def poll_all(urls: list[str], on_reply: Callable[[str, str | None], None], timeout: float) -> None:
    with selectors.DefaultSelector() as selector:

        def finish(connection: socket.socket, body: str | None) -> None:
            url, _ = selector.unregister(connection).data
            connection.close()
            on_reply(url, body)

        for url in urls:
            connection = socket.create_connection(address_of(url))
            connection.sendall(request_for(url))
            connection.setblocking(False)
            selector.register(connection, selectors.EVENT_READ, (url, bytearray()))
        deadline = time.monotonic() + timeout
        while selector.get_map() and (left := deadline - time.monotonic()) > 0:
            for key, _ in selector.select(left):
                _, response = key.data
                if piece := key.fileobj.recv(4096):
                    response += piece
                else:
                    finish(key.fileobj, body_of(response))
        for key in list(selector.get_map().values()):
            finish(key.fileobj, None)
