"""ex5: this is correct, but slow. lesson.md has the task."""

import socket
import time
from collections.abc import Callable

from wire import address_of, body_of, request_for


def poll(url: str, timeout: float) -> str | None:
    deadline, response = time.monotonic() + timeout, b""
    with socket.create_connection(address_of(url)) as connection:
        connection.sendall(request_for(url))
        while (left := deadline - time.monotonic()) > 0:
            connection.settimeout(left)
            try:
                piece = connection.recv(4096)
            except TimeoutError:
                break
            if not piece:
                return body_of(response)
            response += piece
    return None


def poll_all(urls: list[str], on_reply: Callable[[str, str | None], None], timeout: float) -> None:
    """Call `on_reply(url, body)` as each reply is complete, or `on_reply(url, None)` when its time is up."""
    for url in urls:
        on_reply(url, poll(url, timeout))


if __name__ == "__main__":
    from slow_services import serve

    began = time.perf_counter()

    def show(url: str, body: str | None) -> None:
        print(f"after {time.perf_counter() - began:.1f} s, {url} said {body!r}")

    poll_all(serve(1, 9, 0.5, 0.1), show, timeout=1.5)
