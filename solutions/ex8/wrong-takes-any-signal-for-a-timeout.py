# expect: wrong-result
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE, Popen
from threading import Timer


def run_one(command, timeout):
    child = Popen(command, stdout=PIPE, stderr=PIPE)  # here
    timer = Timer(timeout, child.kill)
    timer.start()
    out, err = child.communicate()
    timer.cancel()
    return None if child.returncode < 0 else (child.returncode, out, err)


def run_commands(commands, timeout):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(run_one, commands, [timeout] * 4))
