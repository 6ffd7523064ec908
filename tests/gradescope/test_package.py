import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.errors import GraderFailure
from grader.gradescope.autograder import results_json
from tests.ci.hostile import failed_result

PROJECT = Path(__file__).parents[2]


def test_the_zip_has_the_scripts_at_its_root_and_only_the_chosen_exercises(cli, tmp_path):
    done = cli("release", "--gradescope", "out/lab.zip", "--exercise", "ex3")
    assert "set the points to 10" in done.stdout
    with zipfile.ZipFile(tmp_path / "out/lab.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            assert archive.read(script).startswith(b"#!")
        assert {name.split("/")[1] for name in archive.namelist() if name.startswith("exercises/")} == {"ex3"}
        assert "exercises/ex3/workload.py" in archive.namelist()


def test_an_installed_graders_bundled_suites_stay_out_of_the_readable_part(tmp_path):
    shutil.copytree(PROJECT / "grader", tmp_path / "site/grader")
    shutil.copytree(PROJECT / "exercises", tmp_path / "site/grader/bundled/exercises")
    (tmp_path / "site/grader/copied.py").touch()
    start = "from grader.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", start, "release", "--gradescope=a.zip"], cwd=tmp_path / "site", check=True)
    with zipfile.ZipFile(tmp_path / "site/a.zip") as archive:
        assert "grader/copied.py" in archive.namelist()
        assert {name.partition("/")[0] for name in archive.namelist() if "test_hidden" in name} == {"exercises"}


@pytest.mark.parametrize("options", [[], ["--gradescope=notes.txt"], ["--gradescope=a.zip", "--exercise=ex99"]])
def test_a_wrong_call_writes_nothing(cli, tmp_path, options):
    assert cli("release", *options).returncode == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("score", [0, 4])
def test_a_result_from_the_real_clock_gives_no_score(score):
    simulated = failed_result("")
    real = replace(simulated, exercise="ex2", clock="real", score=score, notes=["It waits on `sleep`."])
    assert results_json([simulated], [])["score"] == 0
    with pytest.raises(GraderFailure, match=rf"(?s)needs review: ex2 .*not final.*ex2: {score}/4.*`sleep`"):
        results_json([simulated, real], [])
