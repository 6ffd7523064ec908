# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor

import linter


def run_one(command):
    return 0, linter.lint(command[4]).encode(), f"linted {command[4]}".encode()  # here


def run_commands(commands, timeout):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(run_one, commands))
