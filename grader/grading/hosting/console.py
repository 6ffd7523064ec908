"""The student's terminal, as a service for pdb in the sandbox."""

import sys

from grader.errors import UsageError


class Console:
    def __init__(self) -> None:
        self.is_attached = False  # only for the one run that is debugged
        self._input, self._output = sys.stdin, sys.stdout  # pytest may capture them later
        self._is_taken, self._last_user = False, ""

    def is_open(self) -> bool:
        return self.is_attached

    def acquire(self, user: str) -> bool:
        if self._is_taken:
            return False
        if user != self._last_user:
            self.write(f"In {user}:\n")
        self._is_taken, self._last_user = True, user
        return True

    def release(self) -> None:
        self._is_taken = False

    def write(self, text: str) -> None:
        if self.is_attached:
            self._output.write("".join(char if char.isprintable() or char in "\n\t" else "?" for char in text))
            self._output.flush()

    def readline(self) -> str:
        return self._input.readline() if self.is_attached else ""

    def quit(self) -> None:
        if self.is_attached:
            raise UsageError("You quit the debugger, so the check has no verdict. To go on to its end, type `c`.")
