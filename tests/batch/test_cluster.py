import json
import socket
import subprocess
import sys

import pytest

from tests.answers import RIGHT, THREADS, containers_of, copy_course, eventually, mark_containers
from tests.conftest import GRADE


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address and its two workers, all on loopback."""
    processes, contact = [], tmp_path / "scheduler.json"

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    try:
        dask("scheduler", "--port", "0", "--scheduler-file", contact)
        eventually(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        for _ in range(2):
            dask("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill(), process.wait()


@pytest.mark.docker
def test_a_cluster_finishes_when_a_worker_is_killed(cluster, folders, out, table, tmp_path):
    address, workers = cluster
    course = mark_containers(copy_course(tmp_path / "course"))
    source = folders(**{f"s{n}": f"# {n}\n{RIGHT if n % 2 else THREADS}" for n in range(10)})
    running = subprocess.Popen([GRADE, "batch", source, "--out", out, "--cluster", address, "--course", course])
    eventually(lambda: [each["State"] for each in containers_of(course)] == ["running"] * 2)
    workers[0].kill()
    assert running.wait() == 0
    assert [row["total"] for row in table()] == ["0", "10"] * 5
    eventually(lambda: not [each for each in containers_of(course) if each["State"] != "created"])


@pytest.mark.parametrize(
    ("scheme", "settings"),
    [
        ("tls", {}),
        ("tcp", {"REQUIRE_ENCRYPTION": "True"}),
        ("tls", {"TLS__CA_FILE": "absent.pem", "TLS__CLIENT__CERT": "absent.pem"}),
        ("tls", {"TLS__CA_FILE": __file__, "TLS__CLIENT__CERT": __file__}),
    ],
)
def test_a_mistake_in_the_tls_settings_is_named(cli, folders, out, scheme, settings):
    env = {f"DASK_DISTRIBUTED__COMM__{name}": value for name, value in settings.items()}
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"{scheme}://127.0.0.1:{ours.getsockname()[1]}"
        done = cli("batch", folders(alpha=RIGHT), "--out", out, "--cluster", address, env=env)
    assert done.returncode == 2 and "TLS__CLIENT__CERT" in done.stderr and "Traceback" not in done.stderr
