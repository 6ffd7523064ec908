"""pdb for `breakpoint()`. It talks to the student's terminal through the host, while all else stands still."""

import json
import os
import sys
from types import FrameType
from typing import Any

from grader.inside.protocol.values import pack
from grader.inside.runtime import link
from grader.inside.runtime.events import running_task
from grader.inside.runtime.frames import own_files
from grader.inside.runtime.services import unpack_text
from grader.inside.settings import Settings


class _Console:
    encoding = "utf-8"

    def write(self, text: str) -> None:
        _ask("write", text.replace(Settings.from_environment().code_folder + os.sep, ""))

    def readline(self) -> str:
        return str(_ask("readline"))

    def flush(self) -> None:
        """Nothing is buffered."""


def start_debugger(frame: FrameType) -> bool:
    """Returns False if the student has not asked for one."""
    if not _ask("is_open"):
        return False
    import pdb

    class Debugger(pdb.Pdb):
        def interaction(self, *args: Any) -> None:
            while not _ask("acquire", _who()):  # another process is stopped
                pass
            try:
                super().interaction(*args)
            finally:
                _ask("release")

        def get_stack(self, *args: Any) -> Any:
            stack, current = super().get_stack(*args)
            first = next((at for at, (each, _) in enumerate(stack) if each.f_code.co_filename in own_files()), 0)
            return stack[min(first, current) :], max(0, current - first)

        def set_quit(self) -> None:
            _ask("quit")

    console: Any = _Console()
    sys.stdout = sys.stderr = console
    Debugger(stdin=console, stdout=console, skip=["grader.*"], nosigint=True, readrc=False).set_trace(frame)
    return True


def _ask(operation: str, *arguments: object) -> Any:
    payload = json.dumps(pack(["console", None, operation, list(arguments), {}], lambda _: None))
    return unpack_text(link.clock.call_alone(payload).payload)[1]


def _who() -> str:
    threading, processes = map(sys.modules.get, ("threading", "multiprocessing.process"))
    task = running_task()
    names = [
        processes and processes.current_process().name,
        threading and threading.current_thread().name,
        task and task.get_name(),
    ]
    return ", ".join(str(name) for name in names if name)
