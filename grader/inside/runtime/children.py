"""Keeps each Python that the submission starts on the judge's clock, whatever environment it is given.

A shell can still get past this; see boot/late_bootstrap.py.
"""

import _posixsubprocess
import os
import re
import sys
from collections.abc import Mapping
from typing import Any

from grader.inside.runtime.launch import BOOT_FOLDER
from grader.inside.runtime.patching import Function, replace_function
from grader.inside.settings import Settings, starting_environment

_SLEEP = "import sys, time; time.sleep(sum(map(float, sys.argv[1:])))"
_NUMBER = re.compile(r"\d*\.?\d+")


def is_our_python(program: Any) -> bool:
    return os.path.realpath(os.fsdecode(program)) == os.path.realpath(sys.executable)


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
        if isinstance(argv, list | tuple) and argv and not isinstance(path, int):
            path, argv = _on_our_clock(path, argv)
        return real(path, argv, None if env is None else with_ours(env), **options)

    def fork_exec(real: Function, *args: Any) -> Any:
        argv, programs, between, pairs, after = args[0], args[1], args[2:5], args[5], args[6:]
        if argv and (program := next(filter(os.path.isfile, programs), None)):
            chosen, argv = _on_our_clock(program, argv)
            programs = programs if chosen is program else [os.fsencode(chosen)]
        if pairs is not None:
            environment = with_ours(dict(pair.split(b"=", 1) for pair in pairs))
            pairs = [os.fsencode(f"{name}={value}") for name, value in environment.items()]
        return real(argv, programs, *between, pairs, *after)

    def system(real: Function, command: Any) -> Any:
        return real(_with_our_sleep(os.fsdecode(command)))

    for replacement in (putenv, unsetenv, execve, system):
        replace_function(os, replacement.__name__, replacement)
    for name in ("posix_spawn", "posix_spawnp"):
        replace_function(os, name, execve)
    replace_function(_posixsubprocess, "fork_exec", fork_exec)


def _on_our_clock(program: Any, argv: Any) -> tuple[Any, Any]:
    """The same command, less what would make it wait on the kernel's clock."""
    name, words = os.path.basename(os.fsdecode(program)), [os.fsdecode(word) for word in argv]
    if name == "sleep" and words[1:] and all(map(_NUMBER.fullmatch, words[1:])):
        return sys.executable, [sys.executable, "-c", _SLEEP, *words[1:]]
    if name in ("sh", "bash") and words[1:2] == ["-c"] and words[2:]:
        return program, [*words[:2], _with_our_sleep(words[2]), *words[3:]]
    if is_our_python(program):  # these options would skip `sitecustomize`
        for at, word in enumerate(words[1:], 1):
            if not re.fullmatch("-[bBEIOPqsSu]+[cm]?", word):
                break
            words[at] = word.replace("I", "sP").replace("E", "s").replace("S", "s")
            if word[-1] in "cm":
                break
        return program, words
    return program, argv


def _with_our_sleep(script: str) -> str:
    if not re.search(r"\bsleep [\d.]+(?![\w.])", script):
        return script
    return f"sleep() {{ '{sys.executable}' -c '{_SLEEP}' \"$@\"; }}; {script}"
