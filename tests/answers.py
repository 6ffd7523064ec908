"""Answers to ex3 with known scores, and ways to look at what the grader leaves behind."""

import re
import shutil
import time
from pathlib import Path

import docker

ROOT = Path(__file__).parents[1]
STUB = (ROOT / "exercises/ex3/cruncher.py").read_text()
RIGHT = """\
from concurrent.futures import ProcessPoolExecutor
from workload import crunch

def crunch_all(jobs):
    with ProcessPoolExecutor(4) as pool:
        return list(pool.map(crunch, jobs))
"""
TWO_WORKERS = RIGHT.replace("(4)", "(2)")  # 5 of 10
THREADS = RIGHT.replace("Process", "Thread")  # 0 of 10
BUSY = "def crunch_all(jobs):\n    n = 0\n    while n != 1:\n        n += 2\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def copy_course(folder):
    shutil.copytree(ROOT / "exercises", folder / "exercises")
    return folder


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def findings(report):
    return [finding for check in report["checks"] for finding in check["findings"]]


def kinds(report):
    return {finding["kind"] for finding in findings(report)}


def eventually(condition):
    """Returns the condition's first true value. The test's own timeout ends a wait that is in vain."""
    while not (value := condition()):
        time.sleep(0.02)
    return value


def containers_of(course):
    """The containers of one test's gradings, told from others' by the limits that `mark_containers` set."""
    api = docker.from_env().api
    found = []
    for listed in api.containers(all=True, filters={"label": "grade.sandbox"}):
        try:
            if api.inspect_container(listed["Id"])["HostConfig"]["Memory"] == (_memory(course) * 3 // 2 + 256) * 2**20:
                found.append(listed)
        except docker.errors.NotFound:
            continue
    return found


def mark_containers(course):
    manifest = course / "exercises/ex3/exercise.yaml"
    manifest.write_text(re.sub(r"memory_mb: \d+", f"memory_mb: {_memory(course)}", manifest.read_text()))
    return course


def _memory(course):
    return 258 + 2 * (hash(str(course)) % 380)  # unlike the 256 and 1024 of other tests
