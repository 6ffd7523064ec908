"""ex8: this is correct, but slow. lesson.md has the task."""

import subprocess

Outcome = tuple[int, bytes, bytes]  # the exit code, standard output and standard error


def run_one(command: list[str], timeout: float) -> Outcome | None:
    try:
        done = subprocess.run(command, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout, done.stderr


def run_commands(commands: list[list[str]], timeout: float) -> list[Outcome | None]:
    """Return each command's outcome, in order, or None if it timed out. You may make this an `async def`."""
    return [run_one(command, timeout) for command in commands]


if __name__ == "__main__":
    import asyncio
    import time
    from typing import Any

    from linter import command_for

    began = time.perf_counter()
    commands = [command_for("a:1"), command_for("b:1", noise=10_000), command_for("bad:0.5"), command_for("c:9")]
    outcomes: Any = run_commands(commands, timeout=1.5)
    if asyncio.iscoroutine(outcomes):
        outcomes = asyncio.run(outcomes)
    for outcome in outcomes:
        print(outcome and f"exit code {outcome[0]}, {len(outcome[1])} + {len(outcome[2])} bytes")
    print(f"after {time.perf_counter() - began:.1f} s")
