"""A process's connection to the judge, and what the simulated and the real clock both offer on it."""

import _socket
import os
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from typing import Literal, NoReturn

from grader.inside.protocol.encoding import Decoder, Message, to_lines, to_text
from grader.inside.protocol.process import FromJudge, Hello, Helper, Reply, Report, Welcome
from grader.inside.protocol.reports import Origin, Outcome
from grader.inside.settings import Settings

# These are taken before anything is patched.
_connect, _recv, _sendall = _socket.socket.connect, _socket.socket.recv, _socket.socket.sendall
_decode: Decoder[FromJudge] = Decoder(FromJudge)


class Link:
    def __init__(self, role: Literal["control", "monitor", "probe"], helper: Helper = "") -> None:
        settings = Settings.from_environment()
        address = settings.control_address
        self.socket = _socket.socket(_socket.AF_UNIX if isinstance(address, str) else _socket.AF_INET)
        self.socket.settimeout(None)
        _connect(self.socket, address if isinstance(address, str) else tuple(address))
        if not isinstance(address, str):
            self.socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        self._lines: deque[bytes] = deque()
        self._rest: list[bytes] = []
        self.send([Hello(role, settings.name, os.getpid(), helper or _multiprocessing_helper())])

    def send(self, messages: Iterable[Message]) -> None:
        _sendall(self.socket, to_lines(messages))

    def receive(self) -> FromJudge:
        while not self._lines:
            try:
                chunk = _recv(self.socket, 65536)
            except ConnectionError:
                chunk = b""
            if not chunk:
                os._exit(1)  # the call is over
            self._rest.append(chunk)
            if b"\n" in chunk:
                *lines, rest = b"".join(self._rest).split(b"\n")
                self._lines.extend(lines)
                self._rest = [rest]
        return _decode(self._lines.popleft())


def _multiprocessing_helper() -> Helper:
    command = " ".join(sys.orig_argv)
    names: list[Helper] = ["resource_tracker", "forkserver"]
    return next((name for name in names if f".{name} import main" in command), "")


class ProcessClock(ABC):
    on_callback: Callable[[str], None]  # runs, in a thread of its own, what a service calls back

    @abstractmethod
    def join_as_caller(self) -> Welcome: ...

    @abstractmethod
    def join_as_child(self) -> None:
        """For each interpreter that the submission starts."""

    @abstractmethod
    def send(self, message: Message) -> None: ...

    @abstractmethod
    def origin(self) -> Origin:
        """The current thread, and the student's lines that led here."""

    @abstractmethod
    def start_call(self, is_work: bool, payload: str, on_reply: Callable[[Reply], object]) -> int:
        """Returns the call's id. `on_reply` may run in any thread, and must not wait."""

    @abstractmethod
    def call(self, is_work: bool, payload: str, on_arrival: Callable[[Reply], object] = id) -> Reply:
        """`on_arrival` sees the replies to all threads in the order in which they come."""

    def call_alone(self, payload: str) -> Reply:
        """A call that costs no time. Where we choose the order, no other thread of this process runs meanwhile."""
        return self.call(False, payload)

    @abstractmethod
    def abandon(self, id: int) -> None: ...

    @abstractmethod
    def before_call(self, owner: str, operation: str, arguments: list[object]) -> Callable[[object], None]:
        """A call is about to be made. Returns a function that takes its result."""

    @abstractmethod
    def answer_probe(self, loop: object) -> None: ...

    @abstractmethod
    def finish(self, outcome: Outcome) -> NoReturn: ...

    def report(self, report: Message) -> None:
        self.send(Report(to_text(report)))

    def queue_report(self, report: Message) -> None:
        """For one that may wait until the process is idle."""
        self.report(report)


clock: ProcessClock  # see interpreter.py
