"""ex14: this serves one client at a time, and dies at once on SIGTERM. lesson.md has the task."""

import socket

import archive

GRACE_SECONDS = 5


def run_archive_server(port: int) -> None:
    """Serve until SIGTERM, then drain and return. You may make this an `async def`."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        while True:
            connection, _ = listener.accept()
            with connection, connection.makefile("rb") as lines:
                for line in lines:
                    if line.endswith(b"\n"):
                        document = archive.fetch(line.decode().removesuffix("\n"))
                        connection.sendall(f"{document}\n".encode())


def _run_either_kind(port: int) -> None:
    import asyncio

    if asyncio.iscoroutine(running := run_archive_server(port)):
        asyncio.run(running)


if __name__ == "__main__":
    import multiprocessing
    import time

    def reply_on(client: socket.socket) -> str:
        try:
            return client.recv(1000).decode().strip() or "no reply, and the connection is closed"
        except OSError as error:
            return f"no reply ({error})"

    with socket.create_server(("127.0.0.1", 0)) as unused:
        address = unused.getsockname()
    server = multiprocessing.Process(target=_run_either_kind, args=[address[1]])
    server.start()
    time.sleep(1)
    with socket.create_connection(address, 1) as silent, socket.create_connection(address, 1) as quick:
        quick.sendall(b"minutes\n")
        print("While another client is silent:", reply_on(quick))
        silent.sendall(b"budget\n")
        time.sleep(0.1)
        server.terminate()
        print("When SIGTERM comes during a request:", reply_on(silent))
    server.join(GRACE_SECONDS + 1)
    server.kill()
