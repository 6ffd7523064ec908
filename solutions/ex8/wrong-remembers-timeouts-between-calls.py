# expect: wrong-result
import subprocess
from concurrent.futures import ThreadPoolExecutor

timed_out = set()


def one(i, c, t):
    p = subprocess.Popen(c, stdout=-1, stderr=-1)
    try:
        o, e = p.communicate(timeout=t)
    except subprocess.TimeoutExpired:
        timed_out.add(i)
        p.kill()
        o, e = p.communicate()
    return p.returncode, o, e


def run_commands(commands, timeout):
    with ThreadPoolExecutor(4) as p:
        fs = [p.submit(one, i, c, timeout) for i, c in enumerate(commands)]
    return [None if i in timed_out else f.result() for i, f in enumerate(fs)]
