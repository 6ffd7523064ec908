# expect: missed-deadline
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen, TimeoutExpired


def collect(child, timeout):
    try:
        out, err = child.communicate(timeout=timeout)
    except TimeoutExpired:
        child.kill()
        child.wait()
        return None
    return child.returncode, out, err


def run_commands(commands, timeout):
    children = []
    try:
        for command in commands:
            children.append(Popen(command, stdout=PIPE, stderr=PIPE))
    except OSError:
        for child in children:
            child.communicate()  # here
        raise
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(collect, children, [timeout] * 4))
