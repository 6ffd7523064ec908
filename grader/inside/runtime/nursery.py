"""The warm process that each call is forked from.

It may be root, so it never runs the student's code or has it on its path; and it never holds a scenario.
"""

import _socket
import ctypes
import gc
import importlib
import os
import resource
import sys
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

from grader.inside.patching import Function, replace_method
from grader.inside.runtime.caller import call_submission
from grader.inside.settings import Settings

MOST_OPEN_FILES = 4096
LARGEST_FILE = 64 * 2**20
PR_SET_DUMPABLE = 4


def serve(preload: list[str]) -> None:
    """Standard input is a socket: a byte asks for a call, and the reply is how its process ended."""
    settings = Settings.from_environment()
    for name in preload:
        importlib.import_module(name)
    _pin_multiprocessing(settings)
    _skip_certificate_bundles()
    sys.modules["__main__"] = ModuleType("__main__")  # so that spawned workers have nothing to re-run
    gc.freeze()
    judge = _socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    judge.send(b"ready\n")
    while judge.recv(1):
        if not (child := os.fork()):
            judge.close()
            _become_submission(settings)
        judge.send(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _become_submission(settings: Settings) -> NoReturn:
    os.setsid()
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")
    for limit, value in (
        (resource.RLIMIT_NOFILE, MOST_OPEN_FILES),
        (resource.RLIMIT_FSIZE, LARGEST_FILE),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(limit)[1]
        resource.setrlimit(limit, (value if hard == resource.RLIM_INFINITY else min(value, hard),) * 2)
    if settings.user is not None:
        os.setgroups([])
        os.setgid(settings.user)
        os.setuid(settings.user)
        # The change of user hid this process from a judge that lacks SYS_PTRACE.
        ctypes.pythonapi.prctl(PR_SET_DUMPABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    os.chdir(os.environ["TMPDIR"])
    for name in os.listdir(settings.code_folder):
        if name not in settings.own_files and not name.endswith(".py"):
            with suppress(OSError):  # so that `open("words.txt")` works as it does in the workspace
                os.symlink(os.path.join(settings.code_folder, name), name)
    sys.path.insert(0, settings.code_folder)
    os.environ["PYTHONPATH"] += os.pathsep + settings.code_folder
    if random := sys.modules.get("random"):
        random.seed(0)
    call_submission()


def _pin_multiprocessing(settings: Settings) -> None:
    if multiprocessing := sys.modules.get("multiprocessing"):
        # The default differs between Python versions. `set_start_method` must still be free to choose.
        multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")
        multiprocessing.current_process()._config["semprefix"] = f"/{settings.semaphore_prefix}"


def _skip_certificate_bundles() -> None:
    """Each HTTP client parses the public CA bundle, at 20 to 60 ms, though no public server can be reached."""

    def load(real: Function, context: object, cafile: Any = None, *args: Any, **kwargs: Any) -> None:
        if not str(cafile).endswith(os.path.join("certifi", "cacert.pem")):
            real(context, cafile, *args, **kwargs)

    if ssl := sys.modules.get("_ssl"):
        replace_method(ssl._SSLContext, "load_verify_locations", load)
        replace_method(ssl._SSLContext, "set_default_verify_paths", lambda real, context: None)
