# expect: too-few-at-once
import subprocess
from concurrent.futures import ThreadPoolExecutor


def run_one(command, timeout):
    try:
        done = subprocess.run(command, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout, done.stderr


def run_commands(commands, timeout):
    with ThreadPoolExecutor(3) as pool:  # here
        futures = [pool.submit(run_one, command, timeout) for command in commands]
        return [future.result() for future in futures]
