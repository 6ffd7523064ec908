"""Files never fill up, so nobody has to read while the children run."""

import subprocess
import time
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO

Outcome = tuple[int, bytes, bytes]


def collect(child: subprocess.Popen[bytes], out: IO[bytes], err: IO[bytes], deadline: float) -> Outcome | None:
    try:
        code = child.wait(max(0, deadline - time.monotonic()))
    except subprocess.TimeoutExpired:
        return None
    out.seek(0)
    err.seek(0)
    return code, out.read(), err.read()


def run_commands(commands: list[list[str]], timeout: float) -> list[Outcome | None]:
    with ExitStack() as cleanup:
        started = []
        for command in commands:
            out, err = cleanup.enter_context(TemporaryFile()), cleanup.enter_context(TemporaryFile())
            child = cleanup.enter_context(subprocess.Popen(command, stdout=out, stderr=err))
            cleanup.callback(child.kill)  # runs before leaving the Popen, which waits
            started.append((child, out, err, time.monotonic() + timeout))
        return [collect(*each) for each in started]
