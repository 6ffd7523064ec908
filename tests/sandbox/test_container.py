"""What every engine must enforce. `.ci/vm` also runs these on cgroup v2, with Docker and with rootless Podman."""

import json

import pytest

pytestmark = pytest.mark.docker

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
