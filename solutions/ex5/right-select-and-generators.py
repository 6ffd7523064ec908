"""Each exchange is a generator that yields what it waits for, so even connecting does not block."""

import select
import socket
import time
from collections.abc import Callable, Generator
from contextlib import suppress

from wire import address_of, body_of, request_for

Exchange = Generator[str, None, str]


def exchange(connection: socket.socket, url: str) -> Exchange:
    connection.setblocking(False)
    with suppress(BlockingIOError):
        connection.connect(address_of(url))
    yield "write"
    connection.send(request_for(url))
    response = b""
    while True:
        yield "read"
        if not (piece := connection.recv(65536)):
            return body_of(response)
        response += piece


def poll_all(urls: list[str], on_reply: Callable[[str, str | None], None], timeout: float) -> None:
    deadline = time.monotonic() + timeout
    url_of = {socket.socket(): url for url in urls}
    exchanges = {connection: exchange(connection, url) for connection, url in url_of.items()}
    wants = {connection: next(steps) for connection, steps in exchanges.items()}
    while wants and (left := deadline - time.monotonic()) > 0:
        readers = [connection for connection, want in wants.items() if want == "read"]
        writers = [connection for connection, want in wants.items() if want == "write"]
        readable, writable, _ = select.select(readers, writers, [], left)
        for connection in readable + writable:
            try:
                wants[connection] = next(exchanges[connection])
            except StopIteration as end:
                del wants[connection]
                connection.close()
                on_reply(url_of[connection], end.value)
    for connection in wants:
        connection.close()
        on_reply(url_of[connection], None)
