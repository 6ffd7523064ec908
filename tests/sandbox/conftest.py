import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.answers import ROOT, copy_course, edit
from tests.sandbox.relay import Relay


@pytest.fixture
def quick_course(tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "exercises/ex3/exercise.yaml", "cpu_seconds: 8", "cpu_seconds: 1.8")
    edit(course / "exercises/ex3/exercise.yaml", "memory_mb: 1024", "memory_mb: 256")
    return course


@pytest.fixture
def relay():
    with closing(Relay()) as relay:
        yield relay


@pytest.fixture
def grade_after(tmp_path):
    """Runs `grade` in the test's folder, after some Python statements."""

    def run(setup, *arguments, env):
        program = f"import sys; sys.path.append({str(ROOT)!r})\n{setup}\nfrom grader.cli.main import main; main()"
        command = [sys.executable, "-c", program, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | env, capture_output=True, encoding="utf-8")

    return run
