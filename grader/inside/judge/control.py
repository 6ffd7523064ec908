"""The judge's end of the control socket. Every message is untrusted."""

import socket
import struct
from typing import TYPE_CHECKING

from grader.inside.judge.reactor import Connection
from grader.inside.judge.record import CallOver
from grader.inside.protocol.encoding import Decoder, Message, to_lines
from grader.inside.protocol.process import FromProcess, Hello

if TYPE_CHECKING:
    from grader.inside.judge.call import Call

MAX_MESSAGE_BYTES = 24 * 2**20
MAX_MESSAGES = 500_000
_decode: Decoder[FromProcess] = Decoder(FromProcess)


class Process:
    """One of the submission's processes that has said Hello."""

    def __init__(self, pid: int, control: Connection) -> None:
        self.pid, self._control = pid, control
        self.number = -1  # until it is welcomed
        self.monitor: Connection | None = None

    @property
    def alive(self) -> bool:
        return self._control.open

    @property
    def has_monitor(self) -> bool:
        return self.monitor is not None

    def send(self, *messages: Message) -> None:
        self._control.send(to_lines(messages))

    def send_to_monitor(self, message: Message) -> bool:
        if self.monitor:
            self.monitor.send(to_lines([message]))
        return self.has_monitor

    def disconnect(self) -> None:
        self._control.close()


class ControlConnection(Connection):
    def __init__(self, peer: socket.socket, call: "Call") -> None:
        super().__init__(call.control, peer)
        self._call = call
        self._hello: Hello | None = None
        self._process: Process | None = None
        self._searched = 0

    def on_received(self) -> None:
        if self._hello and self._hello.role == "probe":
            self._call.probe.on_received(self)
        while (end := self.received.find(b"\n", self._searched)) >= 0:
            line, self._searched = self.received[:end], 0
            del self.received[: end + 1]
            self._handle(line)
        self._searched = len(self.received)
        if len(self.received) > MAX_MESSAGE_BYTES:
            raise CallOver("tampered")
        if not self.reading:
            self.close()
            if self._process and self._hello and self._hello.role == "control":
                self._call.left(self._process)

    def _handle(self, line: bytearray) -> None:
        self._call.record.messages += 1
        if self._call.record.messages > MAX_MESSAGES:
            raise CallOver("limit", "steps")
        try:
            message = _decode(line)
        except ValueError:
            raise CallOver("tampered") from None
        if isinstance(message, Hello) and not self._hello:
            self._greet(message)
        elif self._process and (handler := self._call.handlers.get(type(message))):
            handler(self._process, message)
        else:
            raise CallOver("tampered")

    def _greet(self, hello: Hello) -> None:
        call, pid, self._hello = self._call, hello.pid, hello
        if self.socket.family != socket.AF_INET:
            pid = struct.unpack("3i", self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
        elif hello.name != call.resources.name or pid <= 0:  # anyone on the machine can reach a TCP port
            self.close()
            return
        known = next((process for process in call.processes if process.pid == pid), None)
        if hello.role == "control":
            if known:  # it has called exec
                call.left(known)
            self._process = Process(pid, self)
            if hello.helper and call.caller:
                call.helpers.setdefault(hello.helper, self._process)
            call.joined(self._process)
        elif hello.role == "probe":
            call.probe.connection = self
        elif known and not known.monitor:
            self._process, known.monitor = known, self
