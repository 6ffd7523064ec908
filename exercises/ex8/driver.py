"""Makes the commands, which hold paths that only the sandbox knows."""

import subprocess
from collections.abc import Callable
from typing import Any

from linter import command_for

from grader.inside.runtime.drivers.sequence import call_in_turn

RunCommands = Callable[[list[list[str]], float], Any]

# The noise is the answer to another source, so it is a secret too, and only the child gets it.
_LINT_WITH_NOISE = (
    "import sys; sys.path.insert(0, sys.argv[1]); import linter; "
    "linter.NOISE = linter.lint(sys.argv[3]).encode(); sys.exit(linter.main(sys.argv[2], '1'))"
)


def launch(run_commands: RunCommands, plans: list[dict[str, str]], timeout: float) -> object:
    # Dropping a Popen reaps its child if that is dead already, which would hide that nobody waited for it.
    subprocess.Popen.__del__ = lambda _: None  # type: ignore[method-assign]
    return run_commands([_command(**plan) for plan in plans], timeout)


def launch_in_turn(run_commands: RunCommands, calls: list[list[dict[str, str]]], timeout: float) -> object:
    return call_in_turn(launch, *([run_commands, plans, timeout] for plans in calls))


def _command(source: str = "", noise: str = "", program: str = "") -> list[str]:
    if program:
        return [program]
    python, option, _, folder, *_ = command = command_for(source)
    return [python, option, _LINT_WITH_NOISE, folder, source, noise] if noise else command
