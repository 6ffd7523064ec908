# expect: deadlock
from subprocess import PIPE, Popen


def run_commands(commands, timeout):
    children = [Popen(command, stdout=PIPE, stderr=PIPE) for command in commands]
    outcomes = []
    for child in children:
        code = child.wait()  # here
        outcomes.append((code, child.stdout.read(), child.stderr.read()))
    return outcomes
