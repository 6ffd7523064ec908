import json

import pytest
from click.testing import CliRunner

from grader.cli.new import command
from grader.course.course import Course
from grader.storage import read_tree
from tests.answers import RIGHT, ROOT, copy_course, edit, write


def test_a_new_exercise_verifies_under_a_name_that_python_could_not_import(cli):
    assert cli("new", "my-queue", "--course", "deep/course").returncode == 0
    done = cli("verify", "--course", "deep/course", "--sandbox", "local")
    assert done.returncode == 0 and "my-queue verified" in done.stdout, done


@pytest.mark.parametrize(
    ("name", "words"),
    [("demo", "is there already"), ("kept", "is there already"), ("batch", "is a command"), ("../up", "cannot name")],
)
def test_a_refused_name_changes_nothing(cli, course, tmp_path, name, words):
    write(course / "solutions/kept/right-mine.py", "mine")
    before = read_tree(tmp_path)
    done = cli("new", name, "--course", course)
    assert done.returncode == 2 and words in done.stderr
    assert read_tree(tmp_path) == before


def test_a_copy_of_a_bundled_exercise_stands_by_itself(cli, graded, tmp_path):
    assert cli("new", "cores", "--course", "course", "--from", "ex3").returncode == 0
    copy = Course(tmp_path / "course").exercise("cores")
    assert (copy.folder / "workload.py").is_file()
    assert b"`grade cores`" in copy.files["lesson.md"] and b"ex3" not in copy.files["lesson.md"] + copy.stub
    assert read_tree(tmp_path / "course/solutions/cores") == read_tree(ROOT / "solutions/ex3")
    assert graded("cores", RIGHT, "--course", "course")["score"] == 10


def test_an_installation_without_solutions_says_so(tmp_path, monkeypatch):
    installed = copy_course(tmp_path / "installed")
    monkeypatch.setattr("grader.course.course._bundled", lambda: installed)
    done = CliRunner().invoke(command, ["cores", "--course", str(tmp_path / "course"), "--from", "ex3"], obj=[])
    assert done.exit_code == 0 and "has no solutions to ex3" in done.output
    assert Course(tmp_path / "course").ids == ["cores"]


def test_an_unknown_original_is_refused(cli, tmp_path):
    done = cli("new", "cores", "--course", "course", "--from", "3")
    assert done.returncode == 2 and "ex1, ex2, ex3" in done.stderr and not (tmp_path / "course").exists()


def test_an_ordinary_test_file_becomes_an_exercise_that_verifies_and_releases(cli, tmp_path):
    write(tmp_path / "given/start.py", "def double(n):\n    pass\n")
    write(tmp_path / "given/solution.py", "def double(n):\n    return 2 * n\n")
    write(tmp_path / "given/cases.py", "CASES = range(30)\n")
    tests = """\
import pytest, cases, maths

@pytest.mark.parametrize("n", cases.CASES)
def test_many(n): assert maths.double(n) == n + n

def test_exists(): assert maths.double

@pytest.mark.skip
def test_later(): assert False
"""
    write(tmp_path / "given/test_maths.py", tests)
    files = ("--tests=given/test_maths.py", "--stub=given/start.py", "--reference=given/solution.py")
    assert cli("new", "maths", "--course=made", *files[:2]).returncode == 2
    assert "test_later" in cli("new", "maths", "--course=made", *files).stderr
    assert (tmp_path / "made/exercises/maths/test_hidden.py").read_text() == tests
    edit(tmp_path / "made/exercises/maths/exercise.yaml", "Exists, points: 1", "Exists, points: 0.5")
    assert cli("verify", "--course=made", "--sandbox=local").returncode == 0
    assert cli("release", "edition", "--course=made").returncode == 0
    report = json.loads(cli("maths", "given/start.py", "--course=edition", "--sandbox=local", "--json").stdout)
    assert (report["score"], report["max_score"]) == (0.5, 1.5)
    edit(tmp_path / "made/exercises/maths/test_hidden.py", "test_exists", "test_renamed")
    assert "has no test test_exists" in cli("verify", "--course=made", "--sandbox=local").stdout
