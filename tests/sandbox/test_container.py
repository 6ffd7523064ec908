"""What every engine must enforce. `.ci/vm` also runs these on cgroup v2, with Docker and with rootless Podman."""

import json
import os
import subprocess
import sys

import pytest

from grader.sandbox import container, image
from grader.sandbox.daemon import connect
from tests.answers import eventually

pytestmark = pytest.mark.docker

OPEN_A_SANDBOX = """
from grader.course.course import Course
from grader.sandbox.choice import plan_sandbox
sandbox = plan_sandbox("docker", [Course().exercise("ex3")], lambda _: None).open()
"""
LOOK_AROUND = """
    import json, os
    writable = []
    for folder, subfolders, _ in os.walk("/"):
        if folder == "/":
            subfolders[:] = set(subfolders) - {"proc", "sys", "usr", "opt"}
        if os.access(folder, os.W_OK) and not folder.startswith(("/tmp/", "/run/grade/")):
            writable.append(folder)

    def limit(*names):
        return int(open(next(filter(os.path.exists, (f"/sys/fs/cgroup/{name}" for name in names)))).read())

    print(json.dumps({
        "writable": sorted(writable),
        "noexec": bool(os.statvfs("/tmp").f_flag & os.ST_NOEXEC),
        "disk_mb": [os.statvfs(path).f_blocks * os.statvfs(path).f_frsize >> 20 for path in ("/tmp", "/dev/shm", ".")],
        "memory_mb": limit("memory.max", "memory/memory.limit_in_bytes") >> 20,
        "pids": limit("pids.max", "pids/pids.max"),
    }))
"""


def test_only_the_folders_that_the_judge_empties_are_writable_and_the_kernel_has_limits(graded):
    assert json.loads(graded("ex3", LOOK_AROUND, sandbox="docker")["checks"][0]["output"]) == {
        "writable": ["/dev/mqueue", "/dev/shm", "/tmp"],
        "noexec": True,
        "disk_mb": [64, 64, 64],
        "memory_mb": 1792,
        "pids": 800,
    }


@pytest.mark.parametrize(
    ("name", "labels", "age", "removed"),
    [
        ("sandbox-", [container.LABEL], 120, True),
        ("sandbox-", [container.LABEL], 0, False),
        (image.BUILD_CONTAINER_PREFIX, [], 7200, True),
        (image.BUILD_CONTAINER_PREFIX, [], 120, False),
        ("the-users-own-", [], 7200, False),
    ],
)
def test_only_containers_that_a_killed_grader_left_are_removed(monkeypatch, name, labels, age, removed):
    daemon = connect()
    built, listed = image.ensure_image(daemon, [], print), daemon.containers
    id = daemon.create_container(built, "true", name=name + os.urandom(4).hex(), labels=labels)["Id"]

    def only_ours_and_older(**options):
        return [found | {"Created": found["Created"] - age} for found in listed(**options) if found["Id"] == id]

    monkeypatch.setattr(daemon, "containers", only_ours_and_older)
    container.remove_abandoned(daemon)
    if left := listed(all=True, filters={"id": id}):
        daemon.remove_container(id)
    assert bool(left) != removed


def test_the_container_is_removed_when_its_grader_is_killed():
    program = f"{OPEN_A_SANDBOX}\nprint(sandbox.id, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as grader:
        ours = {"id": grader.stdout.readline().decode().strip()}
        eventually(lambda: connect().containers(filters=ours | {"status": "running"}))
        grader.kill()
    eventually(lambda: not connect().containers(all=True, filters=ours))


def test_a_closed_container_leaves_no_error_for_the_garbage_collector():
    """Python 3.13 prints such errors, and earlier versions do so in development mode."""
    program = f"{OPEN_A_SANDBOX}\nsandbox.close(); del sandbox; import gc; gc.collect()"
    done = subprocess.run([sys.executable, "-X", "dev", "-c", program], capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
