"""Timing whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
GRADE = str(Path(sys.executable).with_name("grade"))
Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the most held by the process or any one child; never less than ours, as it was forked from us


def time_once(command: Command, statuses: Sequence[int] = (0,), cwd: Path | None = None) -> Timing:
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise SystemExit(f"{' '.join(map(str, command))} ended with status {process.returncode}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def median_of(runs: int, command: Command, statuses: Sequence[int] = (0,), cwd: Path | None = None) -> Timing:
    """After one run that warms the image and the caches."""
    timings = [time_once(command, statuses, cwd) for _ in range(runs + 1)][1:]
    return Timing(statistics.median(t.seconds for t in timings), max(t.megabytes for t in timings))


def report(subject: str, timing: Timing, remark: str = "") -> None:
    print(f"| {subject} | {timing.seconds:.2f} s | {timing.megabytes:.0f} MB | {remark} |", flush=True)
