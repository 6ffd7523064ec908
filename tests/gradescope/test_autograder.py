"""The zip, set up and run in a container like Gradescope's: root, Docker's default capabilities, half a CPU."""

import io
import json
import platform
import subprocess
import sys
import tarfile
import zipfile

import pytest

from grader.course.course import Course
from grader.gradescope.package import write_autograder
from grader.sandbox.daemon import connect
from grader.sandbox.image import base_image
from tests.ci.samples import CRUNCHER, FETCHER, INDEXER, STUBS
from tests.projects import BASKET, JUNK, NO_LOCK, under

pytestmark = pytest.mark.docker

EXERCISES = [Course().exercise(id) for id in ("ex1", "ex2", "ex3")]
RESULTS = "/autograder/results/results.json"
OFFLINE_PIP = "PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels"


class Machine:
    def __init__(self):
        self._api = connect()
        limits = self._api.create_host_config(
            nano_cpus=500_000_000, mem_limit="768m", network_mode="none", auto_remove=True
        )
        self._id = self._api.create_container(base_image(), ["sleep", "900"], host_config=limits)["Id"]
        self._api.start(self._id)

    def close(self):
        self._api.kill(self._id)

    def put(self, folder, files):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w") as archive:
            for name, data in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
        self.succeed(f"mkdir -p {folder}")
        self._api.put_archive(self._id, folder, content.getvalue())

    def unpack(self, zip_file):
        self.put("/autograder", {"autograder.zip": zip_file.read_bytes()})
        self.succeed("python3 -m zipfile -e autograder.zip source && mkdir results && install source/run_autograder .")

    def run(self, script):
        command = self._api.exec_create(self._id, ["bash", "-c", f"cd /autograder 2>/dev/null; {script}"])
        output = self._api.exec_start(command).decode()
        return self._api.exec_inspect(command)["ExitCode"], output

    def succeed(self, script):
        status, output = self.run(script)
        assert status == 0, output
        return output

    def submit(self, files):
        self.succeed("rm -rf submission")
        self.put("/autograder/submission", {name: text.encode() for name, text in files.items()})

    def grade(self, files):
        self.submit(files)
        self.succeed("./run_autograder")
        return json.loads(self.succeed(f"cat {RESULTS}"))


def download_wheels(requirements, python_version, folder):
    platforms = [f"--platform=manylinux{tag}_{platform.machine()}" for tag in ("2014", "_2_28")]
    options = ["--quiet", "--only-binary=:all:", f"--python-version={python_version}", *platforms, f"--dest={folder}"]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *requirements], check=True)
    return {wheel.name: wheel.read_bytes() for wheel in folder.iterdir()}


@pytest.fixture(scope="module")
def zip_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("release") / "autograder.zip"
    write_autograder(path, [*EXERCISES, BASKET])
    return path


@pytest.fixture
def bare_machine(zip_file):
    machine = Machine()
    try:
        machine.unpack(zip_file)
        yield machine
    finally:
        machine.close()


@pytest.fixture(scope="module")
def machine(zip_file, tmp_path_factory):
    needs = zipfile.Path(zip_file, "requirements.txt").read_text().splitlines()
    needs += [line for exercise in EXERCISES for line in exercise.requirements.splitlines()]
    machine = Machine()
    try:
        machine.unpack(zip_file)
        version = machine.succeed("python3 --version").split()[1]
        machine.put("/wheels", download_wheels(needs, version, tmp_path_factory.mktemp("wheels")))
        machine.succeed(f"{OFFLINE_PIP} bash source/setup.sh && rm -r /wheels")
        yield machine
    finally:
        machine.close()


def outputs(results, exercise):
    return "\n".join(test["output"] for test in results["tests"] if test["name"].startswith(exercise))


def test_right_answers_get_full_marks_on_the_simulated_clock(machine):
    results = machine.grade({"fetcher.py": FETCHER, "lab/ex2/indexer.py": INDEXER, "cruncher (1).py": CRUNCHER})
    assert results["score"] == sum(exercise.max_score for exercise in EXERCISES), results
    assert results["score"] == sum(test["score"] for test in results["tests"])
    assert {test["status"] for test in results["tests"] if test["name"].startswith("ex")} == {"passed"}
    assert results["output"].count("simulated clock") == 4


def test_a_project_comes_with_its_data(machine):
    files = NO_LOCK | JUNK | {"data/n.txt": b"0", "basket/__init__.py": b"open('data/n.txt', 'r+').write('1')"}
    results = machine.grade({name: text.decode() for name, text in under("lab", files).items()})
    assert results["score"] == 7 and "basket/cache.py:9" in outputs(results, "basket"), results


def test_spawned_workers_and_ended_children_leave_the_clock_simulated(machine):
    source = CRUNCHER.replace("Executor()", "Executor(mp_context=multiprocessing.get_context('spawn'))")
    zombie = "import multiprocessing, os\nif __name__ == 'cruncher' and not os.fork():\n    os._exit(0)\n"
    results = machine.grade({"cruncher.py": zombie + source})
    assert results["score"] == EXERCISES[2].max_score, results
    assert "real clock" not in results["output"]


def test_wrong_missing_and_ambiguous_answers_are_each_explained(machine):
    rival = INDEXER.replace("0.2", "0.3")
    results = machine.grade({"cruncher.py": STUBS["ex3"], "a/indexer.py": INDEXER, "b/indexer.py": rival, "<b>.py": ""})
    assert results["score"] == 0
    assert "There is no fetcher.py" in outputs(results, "ex1")
    assert "a/indexer.py, b/indexer.py" in outputs(results, "ex2")
    assert "cruncher.py:8" in outputs(results, "ex3")
    assert "<b>.py" in results["output"]
    assert results["output_format"] == results["test_output_format"] == "text"


def test_the_submission_can_neither_read_a_suite_nor_write_the_results(machine):
    source = f"""
import os

def crunch_all(jobs):
    done = []
    for path, mode in [
        ("/autograder/source/exercises/ex3/test_hidden.py", "r"),
        ("/autograder/autograder.zip", "r"),
        ("{RESULTS}", "w"),
        ("/opt/grade/venv/pyvenv.cfg", "a"),
        ("/var/tmp/for-the-next-call", "w"),
    ]:
        try:
            open(path, mode).close()
            done.append(path)
        except PermissionError:
            pass
    print("uid", os.getuid(), "opened", done, "privileges", "NoNewPrivs:\\t0" in open("/proc/self/status").read())
"""
    results = machine.grade({"cruncher.py": source})
    assert "uid 60000 opened [] privileges False" in outputs(results, "ex3")
    assert machine.succeed("find / -xdev -name '*test_hidden*' -not -path '/autograder/*'") == ""


def test_a_grader_failure_leaves_no_score(machine):
    machine.submit({"cruncher.py": CRUNCHER})
    suite = "source/exercises/ex3/test_hidden.py"
    machine.succeed(f"echo '{{\"score\": 0}}' >{RESULTS}; cp {suite} kept; echo 'not python(' >{suite}")
    try:
        status, output = machine.run("./run_autograder")
    finally:
        machine.succeed(f"mv kept {suite}")
    assert status == 3
    assert "test_hidden.py cannot be loaded" in output
    assert machine.succeed("ls -A results") == ""


def test_setup_gets_a_newer_python_where_python3_is_too_old(bare_machine):
    recorder = b'#!/bin/sh\necho "$(basename "$0") $*" >>/calls\n'
    programs = dict.fromkeys(["apt-get", "add-apt-repository", "python3.13"], recorder)
    bare_machine.put("/old", programs | {"python3": b"#!/bin/sh\nexit 1\n"})
    _, output = bare_machine.run("chmod +x /old/*; PATH=/old:$PATH bash source/setup.sh")
    assert bare_machine.succeed("cat /calls").splitlines()[-3:] == [
        "add-apt-repository -y ppa:deadsnakes/ppa",
        "apt-get install -y --no-install-recommends python3.13 python3.13-venv",
        "python3.13 -I -m venv /opt/grade/installer",
    ]
    assert "/opt/grade/installer/bin/python" in output  # which the recorder has not made


def test_the_autograder_refuses_to_run_from_any_other_installation(machine):
    library = machine.succeed("echo /opt/grade/venv/lib/*/site-packages").strip()
    status, output = machine.run(f"PYTHONPATH={library} python3 -m grader.gradescope run")
    assert status == 3
    assert "only in the image that Gradescope builds" in output
