# expect: wrong-result
import subprocess
from concurrent.futures import ThreadPoolExecutor


def run_one(command, timeout):
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return None
    return done.returncode, done.stdout.encode(), done.stderr.encode()


def run_commands(commands, timeout):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(run_one, commands, [timeout] * 4))
