# expect: child-left
import subprocess
from concurrent.futures import ThreadPoolExecutor


def run_one(command, timeout):
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        out, err = child.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        child.kill()
        return None
    return child.returncode, out, err


def run_commands(commands, timeout):
    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(run_one, command, timeout) for command in commands]
        return [future.result() for future in futures]
