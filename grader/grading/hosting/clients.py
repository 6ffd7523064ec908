"""Scripted clients of the submission's server. The judge holds their sockets."""

import errno
import io
import itertools
import signal
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from grader.course.exercise import MANIFEST
from grader.errors import CourseError
from grader.grading.hosting.loop import Loop
from grader.inside.protocol.host import Close, Completed, Connect, Receive, Send, Signal, Stop
from grader.inside.settings import TICKS_PER_SECOND

TIMEOUT_SECONDS = 5.0
MAX_RECEIVED_BYTES = 32 * 2**20  # for one client


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # by lower-case name
    body: bytes


class Wait(NamedTuple):
    """In ticks, for the timeline."""

    client: str
    start: int
    end: int
    action: str
    succeeded: bool


class Clients:
    def __init__(
        self, loop: Loop, scripts: Sequence[Callable[["Client"], Any]], port: int, may_signal: bool = False
    ) -> None:
        self.loop, self.port, self.may_signal = loop, port, may_signal
        self.results: list[Any] = [None] * len(scripts)
        self.waits: list[Wait] = []
        self.failure: tuple[AssertionError, int] | None = None  # the first, with its time
        self.completed: dict[int, Completed] = {}
        self.connections = itertools.count()
        self.listening = self.returned = False
        self._running = len(scripts)
        names = [
            getattr(script, "__name__", "").strip("_").replace("_", " ").replace("<lambda>", "") or "client"
            for script in scripts
        ]
        for position, (script, name) in enumerate(zip(scripts, names, strict=True)):
            number = f" {names[: position + 1].count(name)}" if names.count(name) > 1 else ""
            loop.spawn(lambda at=position, script=script, name=name + number: self._run(at, script, Client(self, name)))  # type: ignore[misc]

    def _run(self, position: int, script: Callable[["Client"], Any], client: "Client") -> None:
        problem = None
        try:
            self.results[position] = script(client)
        except AssertionError as error:
            problem = error
        except OSError as error:
            problem = AssertionError(f"no-reply: The client `{client.name}` {client.trouble or error}{{at}}.")
        except (ValueError, LookupError) as error:  # the server decides what the script has to parse
            problem = AssertionError(
                f"wrong-result: The client `{client.name}` could not use your server's reply: {error}."
            )
        client.close()
        self._running -= 1
        if problem and not self.failure:
            self.failure = problem, self.loop.now
        if problem or not self._running:
            self.loop.actions.append(Stop())


class Client:
    """One connection at a time. Each call blocks on simulated time, and raises as a socket would."""

    def __init__(self, clients: Clients, name: str) -> None:
        self.name, self.timeout = name, TIMEOUT_SECONDS
        self.trouble = ""  # what went wrong last, as the end of a sentence
        self._clients, self._loop = clients, clients.loop
        self._connection: int | None = None
        self._buffer = bytearray()
        self._received = 0

    @property
    def now(self) -> float:
        return self._loop.now / TICKS_PER_SECOND

    def sleep(self, seconds: float) -> None:
        self._loop.wait_until(lambda: False, seconds)

    def connect(self, timeout: float | None = None) -> None:
        """Until some client has connected, this waits for the port to listen. Other calls connect if need be."""
        self.close()
        connection, clients = next(self._clients.connections), self._clients
        self._do(
            Connect(connection, clients.port, not clients.listening),
            timeout,
            f"could not connect to port {clients.port}",
        )
        self._connection, clients.listening = connection, True

    def send(self, data: bytes | str, timeout: float | None = None) -> None:
        self._do(Send(self._connected(), data.encode() if isinstance(data, str) else data), timeout, "could not send")

    def receive(self, size: int = 65536, timeout: float | None = None) -> bytes:
        """Up to that many bytes, or none at the end of the stream."""
        if not self._buffer:
            self._fill(size, timeout)
        data = bytes(self._buffer[:size])
        del self._buffer[:size]
        return data

    def receive_until(self, end: bytes | None = b"\n", timeout: float | None = None) -> bytes:
        """Up to and including `end`, or all that comes before the end of the stream."""
        deadline, searched = self.now + (self.timeout if timeout is None else timeout), 0
        while (at := self._buffer.find(end, searched) if end else -1) < 0:
            searched = max(0, len(self._buffer) - len(end or b""))
            if not self._fill(2**20, deadline - self.now):
                return self.receive(len(self._buffer)) if self._buffer else b""
        return self.receive(at + len(end or b""))

    def ask(self, line: str, timeout: float | None = None) -> str:
        """Send a line, and return the next line that comes, without its end."""
        self.send(f"{line}\n", timeout)
        if not (reply := self.receive_until(b"\n", timeout)):
            self.trouble = f"got no reply to {line[:40]!r}: the connection was closed"
            raise ConnectionError(self.trouble)
        return reply.decode(errors="replace").rstrip("\r\n")

    def request(
        self, method: str, path: str, body: bytes | str | None = None, headers: dict[str, str] | None = None
    ) -> Response:
        """One HTTP/1.1 request."""
        import http.client

        connection = http.client.HTTPConnection("127.0.0.1", self._clients.port)
        connection.sock = _Socket(self)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            reply = Response(
                response.status, {name.lower(): value for name, value in response.getheaders()}, response.read()
            )
        except http.client.HTTPException as error:
            raise ValueError(f"it is not a whole HTTP response ({error!r:.100})") from None
        if response.will_close:
            self.close()
        return reply

    def shut_down_writing(self) -> None:
        self._loop.actions.append(Close(self._connected(), "write"))

    def close(self, reset: bool = False) -> None:
        if self._connection is not None:
            self._loop.actions.append(Close(self._connection, "reset" if reset else "close"))
        self._connection, self._buffer = None, bytearray()

    def signal(self, number: int = signal.SIGTERM) -> None:
        if not self._clients.may_signal:  # or else right answers would lose points on Windows
            raise CourseError(f"a client sends a signal, so {MANIFEST} needs `needs_signals: true`")
        self._loop.actions.append(Signal(signal.Signals(number).name))

    def wait_for_return(self, timeout: float | None = None) -> bool:
        """Whether the submission's function has returned or raised by then. Its processes are ended when it does."""
        return self._loop.wait_until(lambda: self._clients.returned, self.timeout if timeout is None else timeout)

    def _connected(self) -> int:
        if self._connection is None:
            self.connect()
        assert self._connection is not None
        return self._connection

    def _fill(self, size: int, timeout: float | None) -> bool:
        data = self._do(Receive(self._connected(), size), timeout, "got no reply")
        self._buffer += data
        self._received += len(data)
        if self._received > MAX_RECEIVED_BYTES:
            raise ValueError(f"it is longer than {MAX_RECEIVED_BYTES >> 20} MB")
        return bool(data)

    def _do(self, action: Connect | Send | Receive, timeout: float | None, trouble: str) -> bytes:
        clients, began, timeout = self._clients, self._loop.now, self.timeout if timeout is None else timeout
        self._loop.actions.append(action)
        # Even a timeout of 0 waits one tick, in which the judge can answer.
        self._loop.wait_until(lambda: action.client in clients.completed, max(timeout, 1 / TICKS_PER_SECOND))
        completed = clients.completed.pop(action.client, None)
        clients.waits.append(
            Wait(
                self.name, began, self._loop.now, type(action).__name__.lower(), bool(completed and not completed.error)
            )
        )
        if not completed:
            self._loop.actions.append(Close(action.client, "cancel"))
            self.trouble = f"{trouble} within {timeout:.3g} s"
            raise TimeoutError(self.trouble)
        if completed.error:
            self.trouble = f"{trouble}: {completed.reason.lower()}"
            raise OSError(getattr(errno, completed.error, errno.EIO), self.trouble)
        return completed.data


class _Socket(io.RawIOBase):
    """What `http.client` needs of a socket."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def sendall(self, data: bytes) -> None:
        self._client.send(data)

    def makefile(self, _: str) -> io.BufferedReader:
        return io.BufferedReader(_Socket(self._client))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._client.receive(len(buffer))
        buffer[: len(data)] = data
        return len(data)
