"""The warm process that each call is forked from.

It may be root, so it never runs the student's code or has it on its path; and it never holds a scenario.
"""

import _socket
import gc
import os
import resource
from contextlib import suppress
from typing import NoReturn

from grader.inside.prctl import PR_SET_DUMPABLE, PR_SET_THP_DISABLE, switch_on
from grader.inside.runtime.caller import call_submission
from grader.inside.runtime.warming import warm_up
from grader.inside.settings import CALL, Settings

MOST_OPEN_FILES = 4096
LARGEST_FILE = 64 * 2**20


def serve(judge: _socket.socket, preload: list[str]) -> None:
    """The reply to each request for a call is how its process ended."""
    settings = Settings.from_environment()
    warm_up(settings, preload, "fork")
    switch_on(PR_SET_THP_DISABLE)  # the judge counts memory in page faults
    gc.freeze()  # or a collection in a call would copy every page
    gc.enable()
    judge.send(b"ready\n")
    while judge.recv(1) == CALL:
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
        os.nice(19)  # within the container's share, a crowd of busy processes must not starve the judge
        os.setgroups([])
        os.setgid(settings.user)
        os.setuid(settings.user)
        # The change of user hid this process from a judge that lacks SYS_PTRACE.
        switch_on(PR_SET_DUMPABLE)
    os.chdir(os.environ["TMPDIR"])
    for name in os.listdir(settings.code_folder):
        if name not in settings.own_files and not name.endswith(".py"):
            with suppress(OSError):  # so that `open("words.txt")` works as it does in the workspace
                os.symlink(os.path.join(settings.code_folder, name), name)
    call_submission(settings)
