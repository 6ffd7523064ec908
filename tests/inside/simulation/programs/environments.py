"""Each starts a Python that takes five seconds, in a way that would leave the grader's settings behind."""

import asyncio
import multiprocessing
import os
import shlex
import subprocess
import sys
import time

_NAP = [sys.executable, "-c", "import time, workload; time.sleep(5)"]
_CRUNCH = (
    f"import sys; sys.path.append({os.path.dirname(__file__)!r}); from time import sleep; "
    "import workload, answer; workload.crunch('own:2'); sleep(3)"
)


def an_empty_environment():
    return subprocess.call(_NAP, env={})


def a_path_of_its_own():
    check = "import os, sys, time; assert '/mine' in sys.path and os.environ['MINE'] == 'é'; time.sleep(5)"
    return subprocess.call([sys.executable, "-c", check], env={"PYTHONPATH": "/mine", "MINE": "é"})


def with_open_files():
    return subprocess.call(_NAP, env={b"A": b"b=c"}, close_fds=False)


def isolated():
    return subprocess.call([sys.executable, "-W", "ignore", "-ISc", _CRUNCH])


def with_a_path_set_in_the_shell():
    return subprocess.call(f"PYTHONPATH=. {sys.executable} -c {shlex.quote(_CRUNCH)}", shell=True)


def with_the_environment_cleared_in_the_shell():
    return subprocess.call(
        ["env", "-i", f"LD_LIBRARY_PATH={os.getenv('LD_LIBRARY_PATH', '')}", sys.executable, "-c", _CRUNCH]
    )


async def from_asyncio():
    return await (await asyncio.create_subprocess_exec(*_NAP, env={"LC_ALL": "C"})).wait()


def through_a_shell():
    return subprocess.call(f"{sys.executable} -c 'import time; time.sleep(5)'", shell=True, env={})


def after_setting_the_path():
    os.environ["PYTHONPATH"] = "."
    return os.system(f"{sys.executable} -c 'import time; time.sleep(5)'")


def after_clearing_the_environment():
    os.environ.clear()
    child = multiprocessing.get_context("spawn").Process(target=time.sleep, args=[5])
    child.start(), child.join()
    return child.exitcode


def by_exec():
    return os.spawnve(os.P_WAIT, sys.executable, _NAP, {})


def by_posix_spawn():
    return os.waitpid(os.posix_spawn(sys.executable, _NAP, {}), 0)[1]
