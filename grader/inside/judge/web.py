"""An HTTP/1.0 and 1.1 server that gives each page only once its latency has passed."""

import re
import socket
import sys
from functools import partial
from typing import Any, NamedTuple

from grader.inside.judge.record import Record
from grader.inside.judge.schedule import Rank, Schedule
from grader.inside.judge.switchboard import Connection, Switchboard

LARGEST_REQUEST = 65536
_REASONS = {200: "OK", 400: "Bad Request", 404: "Not Found", 500: "Internal Server Error"}
_NOT_FOUND: dict[str, Any] = {"tries": [{"ticks": 0, "fate": "answers"}], "answer": "not found", "pieces": 1}
_REQUEST_LINE = re.compile(r"([A-Z]+) (?:http://[^/ ]*)?(/[^ ?#]*)\S* HTTP/1\.([01])")


class HttpRequest(NamedTuple):
    method: str
    path: str
    keep_alive: bool
    size: int


def parse_request(received: bytes | bytearray) -> HttpRequest | None:
    """None until it is complete. Raises ValueError for what is not HTTP."""
    blank_line = re.search(rb"\n\r?\n", received[:LARGEST_REQUEST])
    if not blank_line:
        if len(received) >= LARGEST_REQUEST:
            raise ValueError("the head is too large")
        return None
    first, *lines = received[: blank_line.start()].decode("latin-1").strip().split("\n")
    if not (match := _REQUEST_LINE.fullmatch(first.strip())):
        raise ValueError("not a request line")
    fields = (line.lower().partition(":") for line in lines)
    headers = {name.strip(): value.strip() for name, _, value in fields}
    body = int(headers.get("content-length", 0))
    if not 0 <= body <= LARGEST_REQUEST:
        raise ValueError("the body is too large")
    if len(received) < blank_line.end() + body:
        return None
    wish = headers.get("connection", "")
    keep_alive = "close" not in wish if match[3] == "1" else "keep-alive" in wish
    return HttpRequest(match[1], match[2], keep_alive, blank_line.end() + body)


class WebClient(Connection):
    def __init__(
        self,
        switchboard: Switchboard,
        peer: socket.socket,
        tasks: dict[str, Any],
        schedule: Schedule,
        record: Record,
    ) -> None:
        super().__init__(switchboard, peer)
        self._tasks, self._schedule, self._record = tasks, schedule, record
        self._work: dict[str, Any] | None = None
        self._busy = False  # pipelined requests take their turns
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def on_received(self) -> None:
        # Else Nagle's algorithm holds back the client's next write, on a real timer, while all look idle.
        if sys.platform == "linux":
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        # The answer is still sent: a client that has closed only its own half reads it.
        if self._work and not self.reading:
            self._work["hung_up"] = self._schedule.now
        self._take_request()

    def _take_request(self) -> None:
        if self._busy or not self.open:
            return
        try:
            request = parse_request(self.received)
        except ValueError:
            self._busy = True
            self.send(_response(HttpRequest("GET", "", False, 0), 400, "bad request"), then_close=True)
            return
        if request:
            del self.received[: request.size]
            self._start(request)
        elif not self.reading:
            self.close()

    def _start(self, request: HttpRequest) -> None:
        self._busy = True
        page = self._tasks.get(request.path)
        if page is None or page["kind"] != "request":
            page, path = _NOT_FOUND, ""
        else:
            path = request.path
        work, plan = self._record.start_work(path, page)
        self._work = work
        status, text = (500, "failed") if plan["fate"] != "answers" else (200 if path else 404, page["answer"])
        response, pieces = _response(request, status, text), page["pieces"] if status == 200 else 1
        now = self._schedule.now

        def send_piece(number: int) -> None:
            piece = response[len(response) * (number - 1) // pieces : len(response) * number // pieces]
            if number < pieces:
                self.send(piece)
                return
            self._work = None
            self._record.end_work(work, None if request.method == "HEAD" else plan["fate"])
            if plan["fate"] == "crashes":
                self.close()
                return
            self.send(piece, then_close=not request.keep_alive)
            self._busy = not request.keep_alive
            self._take_request()

        for number in range(1, pieces + 1):
            self._schedule.at(now + plan["ticks"] * number // pieces, Rank.WORK, partial(send_piece, number))


def _response(request: HttpRequest, status: int, text: str) -> bytes:
    body = text.encode()
    head = (
        f"HTTP/1.1 {status} {_REASONS[status]}\r\n"
        f"Content-Type: text/plain; charset=utf-8\r\nContent-Length: {len(body)}\r\n"
        f"Connection: {'keep-alive' if request.keep_alive else 'close'}\r\n\r\n"
    )
    return head.encode() + (b"" if request.method == "HEAD" else body)
