"""On the real clock, the time that a process takes to start is not held against the student.

The judge's clock stands still from a parent's "starting" until its child's "started".
"""

import sys
from typing import Any

from grader.inside.link import ask, tell
from grader.inside.patching import Function, replace_method


def announce_starts() -> None:
    if process := sys.modules.get("multiprocessing.process"):
        replace_method(process.BaseProcess, "start", _start)
        replace_method(process.BaseProcess, "_bootstrap", _bootstrap)
    if subprocess := sys.modules.get("subprocess"):
        replace_method(subprocess.Popen, "_execute_child", _execute_child)


def announce_arrival() -> None:
    """For each new interpreter."""
    command = " ".join(sys.orig_argv)
    if "from multiprocessing." in command:
        import multiprocessing.process  # noqa: F401 - a worker has started only once it runs its target

        announce_starts()
    elif "from grader.inside." not in command:
        tell("started")


def _start(real: Function, *args: Any, **kwargs: Any) -> Any:
    ask("starting")
    return real(*args, **kwargs)


def _bootstrap(real: Function, *args: Any, **kwargs: Any) -> Any:
    tell("started")
    return real(*args, **kwargs)


def _execute_child(real: Function, popen: object, command: Any, *args: Any) -> Any:
    if isinstance(command, list | tuple) and sys.executable in command[:1]:
        ask("starting")
    return real(popen, command, *args)
