import json
import os
import subprocess
import sys

import pytest

from tests.answers import ROOT


@pytest.mark.parametrize("source", ["folder", "git"])
def test_an_installed_copy_grades_outside_the_checkout(tmp_path, source):
    """pip builds a wheel from either."""
    what = f"git+{ROOT.as_uri()}" if source == "git" else ROOT
    target = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, what], check=True)
    assert (target / "grader/bundled/exercises/ex3/test_hidden.py").exists()
    assert not [path for path in target.rglob("*") if "solutions" in path.parts or path.match("right-*.py")]
    for exercise in ("ex1", "ex2", "ex3"):
        command = [sys.executable, target / "bin/grade", exercise, "--json", "--sandbox", "local"]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(target)}, capture_output=True)
        assert done.returncode == 1 and json.loads(done.stdout)["checks"][0]["passed"]
