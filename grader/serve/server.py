"""Listening on loopback, until Ctrl-C."""

import asyncio
import secrets
import socket
import threading
import webbrowser
import zlib
from collections.abc import Callable

import uvicorn

from grader.errors import UsageError
from grader.serve.guard import Guard
from grader.serve.routes import application
from grader.serve.site import Site

HOST = "127.0.0.1"
USUAL_PORTS = range(20_000, 30_000)


def serve(site: Site, port: int | None, open_browser: bool, show_address: Callable[[str], None]) -> None:
    token = secrets.token_hex(24)
    guard = Guard(application(site, token), token)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await site.runner.close()  # first, because uvicorn waits for a request that is being graded
            await super().shutdown(sockets)

    config = uvicorn.Config(
        guard,
        http="h11",
        ws="none",
        lifespan="off",
        proxy_headers=False,
        log_level="error",
        timeout_graceful_shutdown=3,
    )
    with _listen(port, site.id) as listener:
        address = f"http://{HOST}:{listener.getsockname()[1]}/?token="
        show_address(address + token)
        if open_browser:  # in a thread, as this waits until some browsers end
            threading.Thread(target=webbrowser.open, args=[address + guard.new_launch_token()], daemon=True).start()
        asyncio.run(Server(config).serve([listener]))


def _listen(port: int | None, workspace_id: str) -> socket.socket:
    """A workspace keeps its port, because a browser stores unsaved text by port."""
    usual = USUAL_PORTS[zlib.crc32(workspace_id.encode()) % len(USUAL_PORTS)]
    try:
        return socket.create_server((HOST, usual if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0, workspace_id)
        reason = (error.strerror or "").partition(" (")[0]
        raise UsageError(f"Port {port} cannot be used: {reason}. Choose another, or leave out --port.") from None
