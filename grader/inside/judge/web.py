"""An HTTP/1.0 and 1.1 server that gives each page only once its latency has passed."""

import re
import socket
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from grader.inside.judge.clock import Rank
from grader.inside.judge.reactor import Connection
from grader.inside.protocol.host import Attempt, Task

if TYPE_CHECKING:
    from grader.inside.judge.call import Call

MAX_REQUEST_BYTES = 65536
_REASONS = {200: "OK", 400: "Bad Request", 404: "Not Found", 500: "Internal Server Error"}
_NOT_FOUND = Task("request", [Attempt(0, "answers")], "not found", status=404)
_REQUEST_LINE = re.compile(r"([A-Z]+) (?:http://[^/ ]*)?(/[^ #]*)\S* HTTP/1\.([01])")


class HttpRequest(NamedTuple):
    method: str
    target: str  # with its query
    keep_alive: bool
    size: int


def parse_request(received: bytes | bytearray) -> HttpRequest | None:
    """None until it is complete. Raises ValueError for what is not HTTP."""
    blank_line = re.search(rb"\n\r?\n", received[:MAX_REQUEST_BYTES])
    if not blank_line:
        if len(received) >= MAX_REQUEST_BYTES:
            raise ValueError("the head is too large")
        return None
    first, *lines = received[: blank_line.start()].decode("latin-1").strip().split("\n")
    if not (match := _REQUEST_LINE.fullmatch(first.strip())):
        raise ValueError("not a request line")
    fields = (line.lower().partition(":") for line in lines)
    headers = {name.strip(): value.strip() for name, _, value in fields}
    body = int(headers.get("content-length", 0))
    if not 0 <= body <= MAX_REQUEST_BYTES:
        raise ValueError("the body is too large")
    if len(received) < blank_line.end() + body:
        return None
    wanted = headers.get("connection", "")
    keep_alive = "close" not in wanted if match[3] == "1" else "keep-alive" in wanted
    return HttpRequest(match[1], match[2], keep_alive, blank_line.end() + body)


class WebConnection(Connection):
    def __init__(self, peer: socket.socket, call: "Call") -> None:
        super().__init__(call.network, peer)
        self._tasks, self._clock, self._record = call.scenario.tasks, call.clock, call.record
        self._work: int | None = None
        self._busy = False  # pipelined requests take their turns
        self._port = ""
        with suppress(OSError):  # the client has gone already
            self._port = str(peer.getpeername()[1])
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def on_received(self) -> None:
        # Or else Nagle's algorithm would hold back the client's next write, on a real timer.
        if sys.platform == "linux":
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        # The answer is still sent, since a client that has closed only its own half can read it.
        if self._work is not None and not self.reading:
            self._record.hung_up(self._work)
        self._take_request()

    def _take_request(self) -> None:
        if self._busy or not self.open:
            return
        try:
            request = parse_request(self.received)
        except ValueError:
            self._busy = True
            self.send(_response(HttpRequest("GET", "", False, 0), 400, "bad request", {}), then_close=True)
            return
        if request:
            del self.received[: request.size]
            self._start(request)
        elif not self.reading:
            self.close()

    def _start(self, request: HttpRequest) -> None:
        self._busy = True
        key = request.target if request.target in self._tasks else request.target.partition("?")[0]
        page = self._tasks.get(key, _NOT_FOUND)
        page = page if page.kind == "request" else _NOT_FOUND
        work, attempt = self._record.start_work(key, page, 0, self._port)
        self._work, now = work, self._clock.now
        if attempt.fate == "answers":
            response, pieces = _response(request, page.status, page.answer, page.headers), page.pieces
        else:
            response, pieces = _response(request, 500, "failed", {}), page.pieces if attempt.fate == "crashes" else 1
        if attempt.fate == "crashes" and pieces > 1:  # the connection is lost in the middle of the body
            response = _response(request, page.status, "?" * len(page.answer), page.headers)
        sent = 0

        def send_piece() -> None:
            nonlocal sent
            sent += 1
            piece = response[len(response) * (sent - 1) // pieces : len(response) * sent // pieces]
            if sent < pieces:
                self.send(piece)
                return
            self._work = None
            self._record.end_work(work, None if request.method == "HEAD" else attempt.fate)
            if attempt.fate == "crashes":
                self.close()
                return
            self.send(piece, then_close=not request.keep_alive)
            self._busy = not request.keep_alive
            self._take_request()

        for number in range(1, pieces + 1):
            self._clock.at(now + attempt.ticks * number // pieces, Rank.WORK, send_piece)


def _response(request: HttpRequest, status: int, text: str, headers: dict[str, str]) -> bytes:
    body = text.encode()
    fields = {"Content-Type": "text/plain; charset=utf-8", **headers, "Content-Length": str(len(body))}
    fields["Connection"] = "keep-alive" if request.keep_alive else "close"
    lines = [f"HTTP/1.1 {status} {_REASONS.get(status, 'Status')}", *(f"{name}: {fields[name]}" for name in fields)]
    return "\r\n".join([*lines, "", ""]).encode() + (b"" if request.method == "HEAD" else body)
