"""A container whose standard input and output are connected to this process."""

import struct
import threading
from contextlib import suppress
from socket import SHUT_RDWR
from typing import Any

from docker.errors import APIError

from grader.sandbox.daemon import Daemon, describe, docker_failures

STREAM_TIMEOUT_SECONDS = 900  # longer than every limit that the judge enforces itself
MAX_ERROR_BYTES = 4000
_FRAME_HEADER = struct.Struct(">B3xI")
_STDOUT = 1


class AttachedContainer:
    """The stream is a socket, a TLS socket or docker-py's NpipeSocket. All its errors are raised as OSError.

    docker-py's `frames_iter` cannot replace `read`. It has no timeout, and over TLS it hangs on the first reply,
    since it polls the socket for bytes that TLS has already buffered.
    """

    def __init__(self, daemon: Daemon, image: str, **options: Any) -> None:
        """Returns while the container is still starting. If it does not start, its output is empty."""
        self._daemon = daemon
        self._errors = b""
        self._connected = threading.Lock()  # taken for good by the first thread that disconnects
        with docker_failures("create a container"):
            self.id: str = daemon.create_container(
                image,
                user="0",
                working_dir="/",
                stdin_open=True,  # without `detach`, the input also closes if this process is killed
                use_config_proxy=False,
                healthcheck={"test": ["NONE"]},
                **options,
            )["Id"]
            try:
                stream: Any = daemon.attach_socket(self.id, dict.fromkeys(["stdin", "stdout", "stderr", "stream"], 1))
            except BaseException:
                self._remove()
                raise
        self._socket = getattr(stream, "_sock", stream)
        self._response = stream._response
        self._socket.settimeout(STREAM_TIMEOUT_SECONDS)
        self._output = self._socket.makefile("rb")  # NpipeSocket's `recv` ignores the timeout, but its file does not
        self._starting = threading.Thread(target=self._start, daemon=True)
        self._starting.start()

    def write(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest:  # NpipeSocket's `sendall` sends only once
                rest = rest[self._socket.send(rest) :]
        except Exception as error:
            while not isinstance(error, TimeoutError) and self.read():  # collects the error output
                pass
            raise OSError(describe(error)) from None

    def read(self) -> bytes:
        """Some standard output, or nothing at its end."""
        self._starting.join()
        while header := self._read_exactly(_FRAME_HEADER.size):
            stream, size = _FRAME_HEADER.unpack(header)
            payload = self._read_exactly(size)
            if stream == _STDOUT and payload:
                return payload
            self._errors = (self._errors + payload)[-MAX_ERROR_BYTES:]
        return b""

    def error_output(self) -> str:
        """Why the container did not start, or the end of the standard error that `read` has passed over."""
        self._starting.join()
        return self._errors.decode(errors="replace")

    def hang_up(self) -> None:
        self._starting.join()
        self._disconnect()

    def close(self) -> None:
        self.hang_up()
        self._remove()

    def _read_exactly(self, size: int) -> bytes:
        try:
            data: bytes = self._output.read(size)
        except TimeoutError as error:
            raise OSError(describe(error)) from None
        except Exception:  # a named pipe reports its end with pywin32's error, and a closed one with RuntimeError
            return b""
        return data if len(data) == size else b""

    def _start(self) -> None:
        try:
            self._daemon.start(self.id)
        except Exception as error:
            self._errors = describe(error).encode()
            self._disconnect()  # wakes a `write` that is blocked

    def _disconnect(self) -> None:
        if self._connected.acquire(blocking=False):  # NpipeSocket raises RuntimeError on a second `shutdown`
            with suppress(OSError):
                self._socket.shutdown(SHUT_RDWR)
            self._response.close()  # this closes the socket too

    def _remove(self) -> None:
        # If this fails, `remove_abandoned` does it in a later grading.
        with suppress(Exception):
            try:
                self._daemon.remove_container(self.id, force=True, v=True)
            except APIError as error:
                if error.status_code == 409:  # the daemon is already removing it
                    self._daemon.wait(self.id, condition="removed")
