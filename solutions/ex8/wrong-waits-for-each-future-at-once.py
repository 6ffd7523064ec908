# expect: sequential
import subprocess
from concurrent.futures import ThreadPoolExecutor


def run_one(command, timeout):
    try:
        done = subprocess.run(command, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout, done.stderr


def run_commands(commands, timeout):
    with ThreadPoolExecutor(4) as pool:
        return [pool.submit(run_one, command, timeout).result() for command in commands]  # here
