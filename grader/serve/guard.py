"""What every request must pass. Whoever gets past this can run code as the user."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.submission.files import MAX_BYTES

MAX_BODY_BYTES = 6 * MAX_BYTES + 10_000  # JSON may spell one byte with six
_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """The page is at `/?token=TOKEN`, and all else below `/TOKEN/`.

    The token is never put in a cookie, since a browser would send that to every other port of this machine.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        self._launch_token: str | None = None

    def new_launch_token(self) -> str:
        """It opens the page once. Other users of this machine can read the command line of a browser."""
        self._launch_token = secrets.token_hex(24)
        return self._launch_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._own_response(HTTPConnection(scope)) or self._app)(scope, receive, send_with_headers)

    def _own_response(self, request: HTTPConnection) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        # The port is not compared, so that it can be forwarded, as ssh does.
        name, _, port = (host := headers.get("host", "")).partition(":")
        if name not in _LOOPBACK_NAMES or (port and not port.isdecimal()):
            return PlainTextResponse("This page is only for this machine. Use the address that grade printed.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Another site may not use this page.", 403)
        if "upgrade" in headers:
            return PlainTextResponse("This server has no websockets.", 403)
        given = request.query_params.get("token", "") if path == "/" else path[1:].partition("/")[0]
        if self._launch_token and _same(given, self._launch_token):
            self._launch_token = None
            return RedirectResponse(f"/?token={self._token}", 303)
        if not _same(given, self._token):
            return PlainTextResponse(
                "The token is missing or old. Open the whole address that `grade serve` printed when it last started.",
                403,
            )
        if "transfer-encoding" in headers:
            return PlainTextResponse("A request must state its length.", 411)
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return PlainTextResponse(f"A file may have at most {MAX_BYTES // 10**6} MB. Make it shorter.", 413)
        return None


def _same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())
