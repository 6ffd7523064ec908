"""Keeps each Python that the submission starts within the grading, whatever environment it is given.

One that missed `sitecustomize` would do its work unseen by the judge, and a right answer would score nothing.
"""

import _posixsubprocess
import os
from collections.abc import Mapping, Sequence
from typing import Any

from grader.inside.patching import Function, replace_function
from grader.inside.settings import BOOT_FOLDER, Settings, starting_environment

_SKIPS_SITECUSTOMIZE = ("-E", "-I", "-S")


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

    def execv(real: Function, path: Any, argv: Any) -> Any:
        return real(path, _without_isolation(argv))

    def execve(real: Function, path: Any, argv: Any, env: Any, **options: Any) -> Any:
        return real(path, _without_isolation(argv), None if env is None else with_ours(env), **options)

    def fork_exec(real: Function, argv: Any, *args: Any) -> Any:
        before, pairs, after = args[:4], args[4], args[5:]
        if pairs is not None:
            environment = with_ours(dict(pair.split(b"=", 1) for pair in pairs))
            pairs = [os.fsencode(f"{name}={value}") for name, value in environment.items()]
        return real(_without_isolation(argv), *before, pairs, *after)

    for replacement in (putenv, unsetenv, execv, execve):
        replace_function(os, replacement.__name__, replacement)
    for name in ("posix_spawn", "posix_spawnp"):
        replace_function(os, name, execve)
    replace_function(_posixsubprocess, "fork_exec", fork_exec)


def _without_isolation(argv: Sequence[Any]) -> list[Any]:
    words = list(map(os.fsdecode, argv))
    if not (words and os.path.basename(words[0]).startswith("python")):
        return words
    options = 1
    while options < len(words) and words[options].startswith("-") and words[options] not in ("-", "-c", "-m"):
        options += 1
    return [word for word in words[:options] if word not in _SKIPS_SITECUSTOMIZE] + words[options:]
