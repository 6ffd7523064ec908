# expect: missed-deadline
import subprocess
import threading


def finish(p, timeout, into, i):
    try:
        o, e = p.communicate(timeout=timeout)
        into[i] = (p.returncode, o, e)
    except subprocess.TimeoutExpired:
        p.kill()
        p.communicate()


def run_commands(commands, timeout):
    results = [None] * len(commands)
    started = []
    for c in commands:
        try:
            started.append(subprocess.Popen(c, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        except OSError:
            for i, p in enumerate(started):
                finish(p, timeout, results, i)
            raise
    ts = [threading.Thread(target=finish, args=(p, timeout, results, i)) for i, p in enumerate(started)]
    [t.start() for t in ts]
    [t.join() for t in ts]
    return results
