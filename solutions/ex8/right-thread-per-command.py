"""subprocess.run reads, kills and waits for one child, so each command gets a thread to call it in."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

Outcome = tuple[int, bytes, bytes]


def run_one(command: list[str], timeout: float) -> Outcome | None:
    try:
        done = subprocess.run(command, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout, done.stderr


def run_commands(commands: list[list[str]], timeout: float) -> list[Outcome | None]:
    with ThreadPoolExecutor(len(commands) or 1) as pool:
        return list(pool.map(lambda command: run_one(command, timeout), commands))
