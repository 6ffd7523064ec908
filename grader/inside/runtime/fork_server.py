"""The warm process that each call is forked from.

It may be root, so it never runs or parses the student's code, or has it on its path. It never holds a scenario.
"""

import _socket
import gc
import os
import resource
from contextlib import suppress
from typing import NoReturn

from grader.inside.prctl import PR_SET_DUMPABLE, PR_SET_THP_DISABLE, set_option
from grader.inside.runtime import loader
from grader.inside.runtime.caller import call_submission
from grader.inside.runtime.interpreter import prepare_interpreter, warm_up
from grader.inside.settings import CALL, COMPILE, FOLDER_MEGABYTES, Settings

MAX_OPEN_FILES = 4096
COMPILE_CPU_SECONDS, COMPILE_BYTES = 60, 2**31


def serve(judge: _socket.socket) -> None:
    """The reply to each request for a call is how its process ended."""
    settings = Settings.from_environment()
    compiler = _start_compiler(settings)
    prepare_interpreter(settings)
    warm_up(settings, "fork")
    set_option(PR_SET_THP_DISABLE, True)  # the judge counts memory in page faults
    gc.freeze()  # or a collection in a call would copy every page
    gc.enable()
    judge.send(b"%d\n" % _status_of(compiler))
    while (command := judge.recv(1)) in (CALL, COMPILE):
        if command == COMPILE:
            child = _start_compiler(settings)
        elif not (child := os.fork()):
            judge.close()
            _become_submission(settings)
        judge.send(b"%d\n" % _status_of(child))


def _status_of(child: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _start_compiler(settings: Settings) -> int:
    """Compiles the files once for all calls. If it fails, each call tries again, within the student's limits."""
    if child := os.fork():
        return child
    try:
        with open(loader.cache_path(settings), "wb") as cache:
            _limit(resource.RLIMIT_CPU, COMPILE_CPU_SECONDS)
            _limit(resource.RLIMIT_AS, COMPILE_BYTES)
            _drop_privileges(settings)
            cache.write(loader.compile_files(settings))
    finally:
        os._exit(0)


def _become_submission(settings: Settings) -> NoReturn:
    os.setsid()
    with suppress(OSError):
        file = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
        os.write(file, b"1000")
        os.close(file)
    _limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
    _limit(resource.RLIMIT_FSIZE, FOLDER_MEGABYTES * 2**20)
    _limit(resource.RLIMIT_CORE, 0)
    _drop_privileges(settings)
    os.chdir(settings.current_folder)
    for name in {
        name.partition("/")[0] for name in (*settings.provided_files, *settings.own_files) if name[-3:] != ".py"
    }:
        with suppress(OSError):  # so that `open("words.txt")` works as it does in the workspace
            os.symlink(os.path.join(settings.code_folder, name), name)
    call_submission(settings)


def _limit(kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    resource.setrlimit(kind, (value if hard == resource.RLIM_INFINITY else min(value, hard),) * 2)


def _drop_privileges(settings: Settings) -> None:
    if settings.user is not None:
        os.nice(19)  # within the container's share, a crowd of busy processes must not starve the judge
        os.setgroups([])
        os.setgid(settings.user)
        os.setuid(settings.user)
        # The change of user hid this process from a judge that lacks SYS_PTRACE.
        set_option(PR_SET_DUMPABLE, True)
