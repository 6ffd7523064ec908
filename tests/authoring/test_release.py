import json
import shutil

import msgspec
import pytest

from grader.authoring.edition import write_edition
from grader.authoring.scaffold import add_exercise, from_template
from grader.course.course import Course
from grader.errors import UsageError
from grader.report import markdown
from grader.result import Result
from grader.storage import read_tree
from tests.answers import edit, write


def release(course, folder):
    write_edition(folder, Course(course), Course(course).exercises())
    return folder


def test_the_edition_holds_only_what_students_need(cli, course, exercise, tmp_path):
    for stray in ("notes.md", "drafts/idea.py", "__pycache__/test_secret.pyc", "driver.py", "../plans.md"):
        write(exercise / stray, "# PRIVATE")
    edit(exercise / "exercise.yaml", "hints:", "# PRIVATE\nmistakes: {hushed: PRIVATE}\nhints:")
    edit(exercise / "exercise.yaml", "A failed lookup", "PRIVATE")
    edit(exercise / "test_secret.py", "inputs)", "inputs, driver='PRIVATE')")
    edit(exercise / "test_secret.py", "(ValueError)", "(ValueError), 'hushed: PRIVATE'")
    assert cli("release", "edition", "--course", course).returncode == 0
    files = read_tree(tmp_path / "edition")
    needed = ["demo_task.py", "exercise.yaml", "lesson.md", "service.py", "test_hidden.py"]
    assert sorted(files) == ["edition.json", *(f"exercises/demo/{name}" for name in needed)]
    assert not [name for name, content in files.items() if b"PRIVATE" in content]


def test_the_bundled_course_keeps_all_that_decides_a_verdict(tmp_path):
    bundled = Course()
    write_edition(tmp_path, bundled, bundled.exercises())
    for full, released in zip(bundled.exercises(), Course(tmp_path).exercises(), strict=True):
        assert released.manifest.checks == [check for check in full.manifest.checks if not check.secret]
        assert (released.provided_files, released.requirements) == (full.provided_files, full.requirements)


def test_every_report_says_what_is_graded_after_hand_in(cli, course, solutions, tmp_path):
    options = [solutions / "right-thread-pool.py", "--course", release(course, tmp_path / "edition"), "--sandbox=local"]
    terminal = cli("demo", *options, "--html", "page.html")
    result = msgspec.json.decode(cli("demo", *options, "--json").stdout, type=Result)
    assert (terminal.returncode, result.score, result.max_score, result.points_after_hand_in) == (0, 8, 8, 2)
    for report in (terminal.stdout, (tmp_path / "page.html").read_text("utf-8"), markdown.summary("", [result])):
        assert "2 more points are graded after hand-in" in report


def test_an_edition_without_its_secret_checks_gives_no_grades(cli, course, solutions, tmp_path):
    edition = release(course, tmp_path / "edition")
    write(tmp_path / "download/student/demo_task.py", (solutions / "right-thread-pool.py").read_text())
    for command in (["batch", "download", "--out=out", "--sandbox=local"], ["release", "--gradescope=a.zip"]):
        done = cli(*command, "--course", edition)
        assert done.returncode == 2 and "lacks secret checks worth 2 of 10 points" in done.stderr
    assert not (tmp_path / "a.zip").exists() and not (tmp_path / "out/grades.csv").exists()


def test_a_secret_test_in_the_wrong_file_is_not_released(cli, course, exercise, tmp_path):
    edit(exercise / "exercise.yaml", "points: 3", "points: 3, secret: true")
    assert cli("release", "edition", "--course", course).returncode == 2
    assert not (tmp_path / "edition").exists()


@pytest.mark.parametrize("name", ["test_secret.py", "exercise.yaml"])
def test_secret_checks_are_not_released_as_test_files(course, exercise, tmp_path, name):
    edit(exercise / "exercise.yaml", "hints:", f"ordinary: true\ntest_files: [test_hidden.py, {name}]\nhints:")
    with pytest.raises(UsageError, match=f"{name}.*`test_files`"):
        release(course, tmp_path / "edition")
    assert not (tmp_path / "edition").exists()


def test_a_release_refreshes_an_edition_and_leaves_other_files(course, exercise, tmp_path):
    add_exercise(course, "dropped", from_template("dropped"))
    edition = release(course, tmp_path / "edition")
    others = [write(edition / name, "mine") for name in ("README.md", ".git/HEAD", "exercises/demo/mine.txt")]
    shutil.rmtree(course / "exercises/dropped")
    write(exercise / "lesson.md", "Anew")
    release(course, edition)
    assert (edition / "exercises/demo/lesson.md").read_text() == "Anew"
    assert not (edition / "exercises/dropped").exists()
    assert [path.read_text() for path in others] == ["mine"] * 3


@pytest.mark.parametrize("target", ["course", "course/inner", ".", "other", "taken", "linked", "forged"])
def test_a_release_destroys_nothing(course, exercise, tmp_path, target):
    add_exercise(tmp_path / "other", "theirs", from_template("theirs"))
    for name in ("taken", "linked", "forged"):
        release(course, tmp_path / name)
    write(exercise / "requirements.txt", "")
    write(tmp_path / "taken/exercises/demo/requirements.txt", "mine")
    shutil.rmtree(tmp_path / "linked/exercises")
    (tmp_path / "linked/exercises").symlink_to(course / "exercises")
    write(tmp_path / "forged/mine.txt", "mine")
    record = json.loads((tmp_path / "forged/edition.json").read_text())
    write(tmp_path / "forged/edition.json", json.dumps(record | {"files": [*record["files"], "mine.txt"]}))
    before = read_tree(tmp_path)
    with pytest.raises(UsageError, match="link" if target == "linked" else "folder"):
        release(course, tmp_path / target)
    assert read_tree(tmp_path) == before
