# expect: framing
import signal
import socket
import threading
import time
from contextlib import suppress

from archive import fetch

GRACE_SECONDS = 5


def run_archive_server(port: int) -> None:
    stopping = threading.Event()
    handlers: dict[threading.Thread, socket.socket] = {}  # only the main thread uses this

    def handle(connection: socket.socket) -> None:
        text = ""
        with suppress(OSError), connection:
            while piece := connection.recv(1024):
                *names, text = (text + piece.decode(errors="replace")).split("\n")
                for name in names:
                    if not stopping.is_set():
                        connection.sendall(f"{fetch(name)}\n".encode())  # here

    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.settimeout(0.5)  # a signal does not end `accept`, so look at the flag now and then
        while not stopping.is_set():
            with suppress(TimeoutError):
                connection, _ = listener.accept()
                handler = threading.Thread(target=handle, args=[connection], daemon=True)
                handler.start()
                handlers = {each: its for each, its in handlers.items() if each.is_alive()} | {handler: connection}

    deadline = time.monotonic() + GRACE_SECONDS
    for connection in handlers.values():
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RD)
    for handler in handlers:
        handler.join(deadline - time.monotonic())
