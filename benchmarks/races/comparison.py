"""The CPU time that one more search takes, in all processes of a tool."""

import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.races import programs
from grader.inside.prctl import PR_SET_CHILD_SUBREAPER, set_option

FRONTRUN, SEARCHES = "frontrun==0.8.0", 10
HERE = Path(__file__).parent


class Outcome(NamedTuple):
    found_a_fault: bool
    schedules: int
    cpu_seconds: float


def _cpu_seconds(command: list[str]) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    with suppress(ChildProcessError):
        while True:
            os.wait()  # a process that its parent left behind counts too
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def _measure(command: list[str], program: str) -> Outcome:
    (once, _), (often, output) = (_cpu_seconds([*command, program, str(times)]) for times in (1, 1 + SEARCHES))
    found, schedules = output.splitlines()[-1].split()
    return Outcome(found == "True", int(schedules), (often - once) / SEARCHES)


@click.command()
@click.pass_obj
def races(scratch: Path) -> None:
    """Classic racy and right programs, beside frontrun."""
    set_option(PR_SET_CHILD_SUBREAPER, True)
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    subprocess.run([scratch / "venv/bin/pip", "install", "-q", "--disable-pip-version-check", FRONTRUN], check=True)
    ours = [sys.executable, str(HERE / "with_grade.py")]
    theirs = [str(scratch / "venv/bin/frontrun"), str(scratch / "venv/bin/python"), str(HERE / "with_frontrun.py")]
    totals = [0.0, 0.0]
    for name, program in vars(programs).items():
        if hasattr(program, "has_fault"):
            cells = []
            for side, outcome in enumerate(_measure(command, name) for command in (ours, theirs)):
                verdict = "right" if outcome.found_a_fault == program.has_fault else "**wrong**"
                cells.append(f"{verdict}, {outcome.schedules}, {outcome.cpu_seconds * 1000:.0f} ms")
                totals[side] += outcome.cpu_seconds
            print(f"| {name} | {'racy' if program.has_fault else 'right'} | {' | '.join(cells)} |", flush=True)
    print(f"| All | | {totals[0]:.2f} s | {totals[1]:.2f} s: **{totals[1] / totals[0]:.1f} times** |")
