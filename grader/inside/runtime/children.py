"""Keeps each Python that the submission starts on the judge's clock, whatever environment it is given.

A shell or an option such as -I can still get past this; see boot/latecomer.py.
"""

import _posixsubprocess
import os
from collections.abc import Mapping
from typing import Any

from grader.inside.patching import Function, replace_function
from grader.inside.settings import BOOT_FOLDER, Settings, starting_environment


def follow_children(settings: Settings) -> None:
    defaults = starting_environment() | settings.to_environment()

    def with_ours(given: Mapping[Any, Any]) -> dict[str, str]:
        environment = defaults | {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
        folders = [BOOT_FOLDER, *environment["PYTHONPATH"].split(os.pathsep), settings.code_folder]
        return environment | {"PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, folders)))}

    # `os.environ` shows what the student has set; these two decide what a child inherits.
    def putenv(real: Function, name: Any, value: Any) -> None:
        real(name, with_ours({name: value})[os.fsdecode(name)])

    def unsetenv(real: Function, name: Any) -> None:
        if os.fsdecode(name) in defaults:
            os.putenv(name, defaults[os.fsdecode(name)])
        else:
            real(name)

    def execve(real: Function, path: Any, argv: Any, env: Any, **options: Any) -> Any:
        return real(path, argv, None if env is None else with_ours(env), **options)

    def fork_exec(real: Function, *args: Any) -> Any:
        before, pairs, after = args[:5], args[5], args[6:]
        if pairs is not None:
            environment = with_ours(dict(pair.split(b"=", 1) for pair in pairs))
            pairs = [os.fsencode(f"{name}={value}") for name, value in environment.items()]
        return real(*before, pairs, *after)

    for replacement in (putenv, unsetenv, execve):
        replace_function(os, replacement.__name__, replacement)
    for name in ("posix_spawn", "posix_spawnp"):
        replace_function(os, name, execve)
    replace_function(_posixsubprocess, "fork_exec", fork_exec)
