"""The student's terminal, as a service for pdb in the sandbox."""

import sys


class Console:
    def __init__(self, is_open: bool) -> None:
        self._is_open = is_open
        self._input, self._output = sys.stdin, sys.stdout  # pytest may capture them later

    def is_open(self) -> bool:
        return self._is_open

    def write(self, text: str) -> None:
        if self._is_open:
            print(
                "".join(char if char.isprintable() or char in "\n\t" else "?" for char in text),
                end="",
                file=self._output,
                flush=True,
            )

    def readline(self) -> str:
        return self._input.readline() if self._is_open else ""
