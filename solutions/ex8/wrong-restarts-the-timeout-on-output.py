# expect: missed-deadline
import os
import select
import subprocess
from concurrent.futures import ThreadPoolExecutor


def watch(cmd, timeout):
    with subprocess.Popen(cmd, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as p:
        got = {p.stdout: b"", p.stderr: b""}
        todo = list(got)
        while todo:
            ready, _, _ = select.select(todo, [], [], timeout)
            if not ready:
                p.kill()
                return None
            for f in ready:
                chunk = os.read(f.fileno(), 1 << 16)
                got[f] += chunk
                if not chunk:
                    todo.remove(f)
        return p.wait(), got[p.stdout], got[p.stderr]


def run_commands(commands, timeout):
    with ThreadPoolExecutor(len(commands)) as pool:
        fs = [pool.submit(watch, c, timeout) for c in commands]
    return [f.result() for f in fs]
