"""pdb for `breakpoint()`. It talks to the student's terminal through the host, which costs no simulated time."""

from types import FrameType
from typing import Any

from grader.inside.runtime.services import call_service

CONSOLE = "console"


class _Console:
    encoding = "utf-8"

    def write(self, text: str) -> None:
        call_service(CONSOLE, None, "write", text)

    def readline(self) -> str:
        return str(call_service(CONSOLE, None, "readline"))

    def flush(self) -> None:
        """Nothing is buffered."""


def start_debugger(frame: FrameType) -> bool:
    """Returns False if the student has not asked for one."""
    if not call_service(CONSOLE, None, "is_open"):
        return False
    import pdb

    console: Any = _Console()
    debugger = pdb.Pdb(stdin=console, stdout=console, skip=["grader.*"], nosigint=True, readrc=False)
    debugger.set_trace(frame)
    return True
