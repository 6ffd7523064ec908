"""Puts this machine's Docker daemon behind a named pipe under Wine, as Docker Desktop does on Windows.

Wine cannot open a Unix socket, so there are two halves, joined on a loopback port. Both get the same folder. The
Linux half writes the port there, with a secret that keeps the machine's other users from reaching the daemon.
"""

import asyncio
import os
import secrets
import sys
from contextlib import suppress
from pathlib import Path

PIPE = r"\\.\pipe\docker_engine"
SECRET_LENGTH = 32
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await source.read(65536):
            sink.write(chunk)
            await sink.drain()
    sink.close()


async def join(client: Streams, server: Streams) -> None:
    await asyncio.gather(copy(client[0], server[1]), copy(server[0], client[1]))


async def serve_port(folder: Path) -> None:
    secret = secrets.token_hex(SECRET_LENGTH // 2)
    daemon = os.environ.get("DOCKER_HOST", "unix:///var/run/docker.sock").removeprefix("unix://")

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if secrets.compare_digest(await reader.readexactly(SECRET_LENGTH), secret.encode()):
            await join((reader, writer), await asyncio.open_unix_connection(daemon))
        writer.close()

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    (folder / "draft").write_text(f"{server.sockets[0].getsockname()[1]} {secret}")
    (folder / "draft").rename(folder / "port")
    await server.serve_forever()


async def serve_pipe(folder: Path) -> None:
    port, secret = (folder / "port").read_text().split()

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        server = await asyncio.open_connection("127.0.0.1", int(port))
        server[1].write(secret.encode())
        await join((reader, writer), server)

    loop = asyncio.get_running_loop()
    await loop.start_serving_pipe(lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), relay), PIPE)
    (folder / "ready").touch()
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run((serve_pipe if sys.platform == "win32" else serve_port)(Path(sys.argv[1])))
