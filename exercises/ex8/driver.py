"""Makes the commands, which hold paths that only the sandbox knows."""

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from linter import command_for

from grader.inside.runtime.drivers.sequence import call_in_turn

Plan = dict[str, Any]
RunCommands = Callable[[list[list[str]], float], Any]

# The noise is the answer to another source, so it is a secret too, and only the child gets it.
_LINT_WITH_NOISE = (
    "import sys; sys.path.insert(0, sys.argv[1]); import linter; "
    "linter.NOISE = linter.lint(sys.argv[3]).encode(); sys.exit(linter.main(sys.argv[2], '1'))"
)

# Output must not start the timeout afresh.
_PRINT_LATER = "import os, threading; threading.Timer(1, os.write, (1, b'still at work')).start(); "


def launch(run_commands: RunCommands, plans: list[Plan], timeout: float) -> object:
    _reap_nothing_by_luck()
    return run_commands(_commands(plans), timeout)


def launch_in_turn(run_commands: RunCommands, calls: list[list[Plan]], timeout: float) -> object:
    return call_in_turn(run_commands, *([_commands(plans), timeout] for plans in calls))


def _reap_nothing_by_luck() -> None:
    """asyncio, and a Popen that is dropped, reap a child that is dead already. That hides that nobody waited for it."""
    real_kill = os.kill

    def deliver(pid: int, number: int) -> None:
        with suppress(ProcessLookupError):
            real_kill(pid, number)

    def kill_in_a_moment(pid: int, number: int) -> None:
        real_kill(pid, 0)  # raises if there is no such process
        threading.Timer(0.001, deliver, (pid, number)).start()

    if os.name == "posix":
        os.kill = kill_in_a_moment
    subprocess.Popen.__del__ = lambda _: None  # type: ignore[method-assign]


def _commands(plans: list[Plan]) -> list[list[str]]:
    return [_command(**plan) for plan in plans]


def _command(source: str = "", noise: str = "", program: str = "", prints_later: bool = False) -> list[str]:
    if program:
        return [program]
    python, option, code, folder, *arguments = command_for(source)
    if noise:
        code, arguments = _LINT_WITH_NOISE, [source, noise]
    return [python, option, _PRINT_LATER * prints_later + code, folder, *arguments]
