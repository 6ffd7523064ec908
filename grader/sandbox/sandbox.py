"""What both sandboxes have in common: a judge at the other end of a stream of JSON lines."""

from abc import ABC, abstractmethod
from typing import Self

from grader.errors import GraderFailure
from grader.inside.protocol.encoding import Decoder, Message, to_lines
from grader.inside.protocol.host import ToHost
from grader.result import SandboxKind

MAX_REPLY_BYTES = 256 * 2**20  # above what the judge lets a submission put into one line
_decode: Decoder[ToHost] = Decoder(ToHost)


def judge_command(python: str, root: str, *arguments: str) -> list[str]:
    """`root` holds the `grader` package, and perhaps others, so it is on the path only for that one import."""
    find = "import sys; sys.path.insert(0, sys.argv[1]); import grader; del sys.path[0]"
    start = "from grader.inside.main import main; main(*sys.argv[2:])"
    return [python, "-s", "-P", "-c", f"{find}; {start}", root, *arguments]


class Sandbox(ABC):
    kind: SandboxKind

    def __init__(self) -> None:
        self._received = bytearray()

    @abstractmethod
    def package_folder(self, requirements: str) -> str:
        """Where the judge finds those packages installed."""

    @abstractmethod
    def hang_up(self) -> None:
        """Close the judge's input, which ends it. This does not wait, and may be called again."""

    @abstractmethod
    def close(self) -> None:
        """Hang up, and wait until nothing is left."""

    @abstractmethod
    def _write(self, data: bytes) -> None: ...

    @abstractmethod
    def _read(self) -> bytes:
        """Some of the judge's output, or nothing at its end."""

    def _error_output(self) -> str:
        """What the judge wrote to standard error before it ended."""
        return ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, *messages: Message) -> None:
        try:
            self._write(to_lines(messages))
        except OSError as error:
            raise self._failure(f"{error} {self._error_output()}") from None

    def receive(self) -> ToHost:
        try:
            searched = 0
            while (end := self._received.find(b"\n", searched)) < 0:
                searched = len(self._received)
                if not (chunk := self._read()) or searched > MAX_REPLY_BYTES:
                    raise self._failure(self._error_output() or "it was stopped from outside")
                self._received += chunk
            line = self._received[:end]
            del self._received[: end + 1]
            return _decode(line)
        except (OSError, ValueError) as error:
            raise self._failure(f"{error} {self._error_output()}") from None

    def _failure(self, cause: str) -> GraderFailure:
        return GraderFailure(
            f"The {self.kind} sandbox ended before its verdict: {cause.strip()[-1500:]}\n"
            "Nothing was scored. Try again, and if it happens again, run `grade doctor`."
        )
