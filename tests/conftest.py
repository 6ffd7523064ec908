import functools
import json
import os
import signal
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

from grader.errors import SandboxUnavailable
from grader.sandbox.choice import plan_sandbox

GRADE = Path(sysconfig.get_path("scripts"), "grade")


def pytest_configure():
    """A background job inherits an ignored SIGINT. So would its children, and tests that press Ctrl-C would hang."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("GRADE_TESTS_SKIP_NOTHING"):
        report.outcome, report.longrepr = "failed", f"CI may not skip a test: {report.longrepr}"
    return report


@functools.cache
def why_no_docker():
    try:
        plan_sandbox("docker", [], lambda _: None)
    except SandboxUnavailable as error:
        return str(error)


def pytest_runtest_setup(item):
    if item.get_closest_marker("docker") and (reason := why_no_docker()):
        pytest.skip(reason)


@pytest.fixture(autouse=True)
def own_state(tmp_path_factory, monkeypatch):
    """Each test is a user who has no workspace yet. The cache of packages is shared."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(params=["local", pytest.param("docker", marks=pytest.mark.docker)])
def sandbox(request):
    return request.param


@pytest.fixture
def no_docker(tmp_path):
    """The environment of a machine whose daemon does not answer."""
    return {"DOCKER_HOST": f"unix://{tmp_path}/no-daemon.sock"}


@pytest.fixture
def cli(tmp_path):
    """Runs the real `grade` command, in the test's own folder."""

    def run(*arguments, cwd=tmp_path, env=None):
        command = [GRADE, *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def graded(cli, tmp_path):
    """Grades source text and returns the JSON report."""

    def run(exercise, source, *options, sandbox="local"):
        answer = tmp_path / "answer.py"
        answer.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        done = cli(exercise, answer, "--json", "--sandbox", sandbox, *options)
        assert done.returncode in (0, 1), done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == (report["score"] != report["max_score"])
        return report

    return run
