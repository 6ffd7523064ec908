import pytest

from grader.storage import read_tree
from tests.answers import write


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
