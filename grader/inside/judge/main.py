"""The judge's process. It reads one JSON line at a time from the host, and ends when its input does."""

import json
import os
import resource
import sys
from contextlib import suppress

from grader.inside.judge.call import Call, HostGone
from grader.inside.judge.idleness import can_see_idleness
from grader.inside.judge.premises import Premises
from grader.inside.judge.program import Program

PR_SET_CHILD_SUBREAPER = 36
MOST_OPEN_FILES = 8192


def main(parent_folder: str, user: str = "") -> None:
    _adopt_orphans()
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, MOST_OPEN_FILES), hard))
    premises = Premises(parent_folder, int(user) if user else None)
    program = None
    try:
        with suppress(HostGone, BrokenPipeError):
            for message in map(json.loads, sys.stdin.buffer):
                if "load" in message:
                    if program:
                        program.close()
                    program = Program(message["load"], premises)
                    _reply({"port": premises.web.getsockname()[1], "can_simulate": can_see_idleness()})
                elif program:
                    _reply(Call(message["call"], program, premises).run())
    finally:
        if program:
            program.close()
        premises.close()
    os._exit(0)  # nothing is left to finalise, and the container's removal waits for us


def _reply(message: object) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


def _adopt_orphans() -> None:
    """Else a worker whose parent has ended would leave our sight. Process 1 adopts them anyway."""
    if os.getpid() != 1:
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
