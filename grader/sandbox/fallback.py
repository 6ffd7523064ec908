"""A sandbox that is replaced by another if it turns out not to start."""

from collections.abc import Callable

import msgspec

from grader.errors import SandboxUnavailable
from grader.sandbox.sandbox import Sandbox


class SandboxWithFallback(Sandbox):
    """A container starts in the background, so its failure shows only after the first messages have been sent.

    They are kept until the first reply, and sent again to the replacement.
    """

    def __init__(self, first: Sandbox, replace: Callable[[SandboxUnavailable], Sandbox]) -> None:
        super().__init__()
        self.kind = first.kind
        self._sandbox, self._replace = first, replace
        self._unanswered: bytes | None = b""  # None once the sandbox can no longer be replaced
        self._requirements: dict[str, str] = {}  # by the package folder that the messages name

    def package_folder(self, requirements: str) -> str:
        folder = self._sandbox.package_folder(requirements)
        self._requirements[folder] = requirements
        return folder

    def hang_up(self) -> None:
        self._sandbox.hang_up()

    def close(self) -> None:
        self._sandbox.close()

    def _write(self, data: bytes) -> None:
        if self._unanswered is not None:
            self._unanswered += data
        try:
            self._sandbox._write(data)
        except SandboxUnavailable as error:
            self._fall_back(error)

    def _read(self) -> bytes:
        try:
            output = self._sandbox._read()
        except SandboxUnavailable as error:
            self._fall_back(error)
            output = self._sandbox._read()
        self._unanswered = None
        return output

    def _error_output(self) -> str:
        return self._sandbox._error_output()

    def _fall_back(self, error: SandboxUnavailable) -> None:
        messages, self._unanswered = self._unanswered, None
        if messages is None:
            raise error
        failed, self._sandbox = self._sandbox, self._replace(error)
        self.kind = self._sandbox.kind
        failed.close()
        for folder, requirements in self._requirements.items():
            moved = self._sandbox.package_folder(requirements)
            messages = messages.replace(msgspec.json.encode(folder), msgspec.json.encode(moved))
        self._sandbox._write(messages)
