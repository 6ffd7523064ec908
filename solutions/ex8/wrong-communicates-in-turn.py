# expect: pipe-full
from subprocess import PIPE, Popen, TimeoutExpired


def run_commands(commands, timeout):
    children = [Popen(command, stdout=PIPE, stderr=PIPE) for command in commands]
    outcomes = []
    for child in children:
        try:
            out, err = child.communicate(timeout=timeout)  # here
            outcomes.append((child.returncode, out, err))
        except TimeoutExpired:
            child.kill()
            child.wait()
            outcomes.append(None)
    return outcomes
