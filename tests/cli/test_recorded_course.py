import shutil

import pytest

from tests.answers import edit, write
from tests.cli.lessons import LESSON, RIGHT, STUB, add_exercise, enrol


@pytest.fixture
def work(cli, tmp_path):
    return enrol(cli, tmp_path)


def first_listed(done):
    return done.stdout.split()[0]


def test_the_download_may_go_and_plain_init_keeps_the_course(cli, work, tmp_path):
    shutil.rmtree(tmp_path / "course")
    assert cli("init", cwd=work / "two").returncode == 0
    assert {path.name for path in work.iterdir()} == {"one", "two", ".grade-workspace"}
    assert not list(work.rglob("test_hidden.py"))
    write(work / "one/doubler.py", RIGHT)
    assert cli("one", work, "--sandbox", "local", cwd=tmp_path.parent).returncode == 0


def test_a_named_course_overrides_it_for_one_command(cli, work, tmp_path):
    assert first_listed(cli("list", "--course", add_exercise(tmp_path / "other", "three"))) == "three"
    assert first_listed(cli("list")) == "one"


def test_nothing_in_a_folder_chooses_the_course(cli, work, tmp_path):
    add_exercise(work, "planted")
    assert first_listed(cli("list", cwd=work)) == "one"
    assert first_listed(cli("list", cwd=shutil.copytree(work, tmp_path / "copy"))) == "ex1"
    write(work / ".grade-workspace", "../another token")
    assert first_listed(cli("list", cwd=work)) == "ex1"


@pytest.mark.parametrize("command", [["ci"], ["batch", ".", "--out", "../results"]])
def test_ci_and_batch_never_use_it(cli, work, command):
    done = cli(*command, "--exercise", "one", cwd=work)
    assert done.returncode == 2 and "no exercise one" in done.stderr


def test_an_update_renews_only_what_was_not_edited(cli, work, tmp_path):
    course = add_exercise(tmp_path / "course", "three") / "exercises"
    for id in ("one", "two"):
        write(course / id / "doubler.py", f"# New\n{STUB}")
        edit(course / id / "lesson.md", "Doubling", "Twofold")
    write(course / "workload.py", "# New\n")
    write(work / "one/doubler.py", RIGHT)
    write(work / "one/lesson.md", "My notes")
    (work / "two/doubler.py").write_bytes(STUB.replace("\n", "\r\n").encode())
    assert cli("show", "one").stdout == LESSON

    said = cli("init", "--course", "course").stdout
    assert "New: three." in said and "Kept one/lesson.md" in said and "`grade reset one`" in said
    assert [(work / "one" / name).read_text() for name in ("doubler.py", "lesson.md")] == [RIGHT, "My notes"]
    assert (work / "two/doubler.py").read_text() == f"# New\n{STUB}"
    assert (work / "one/workload.py").read_text() == "# New\n" and (work / "three/doubler.py").exists()
    assert "Twofold" in (work / "two/lesson.md").read_text() and "Twofold" in cli("show", "one").stdout


def test_an_update_writes_through_no_link(cli, work, tmp_path):
    (work / "one").symlink_to((work / "one").rename(tmp_path / "outside"))
    write(tmp_path / "course/exercises/one/doubler.py", "# New\n")
    assert cli("init", "--course", "course").returncode == 0
    assert (tmp_path / "outside/doubler.py").read_text() == STUB


def test_a_broken_update_changes_nothing(cli, work, tmp_path):
    write(tmp_path / "course/exercises/one/lesson.md", "New")
    write(tmp_path / "course/exercises/two/exercise.yaml", "title: [")
    assert cli("init", "--course", "course").returncode == 2
    assert cli("show", "one").stdout == LESSON == (work / "one/lesson.md").read_text(encoding="utf-8")


def test_a_moved_workspace_keeps_its_course_and_progress(cli, work, tmp_path):
    write(work / "one/doubler.py", RIGHT)
    cli("one", "--sandbox", "local")
    moved = work.rename(tmp_path / "moved")
    done = cli("list", cwd=moved)
    assert done.returncode == 2 and f"grade init {moved}" in done.stderr
    cli("init", moved)
    assert "10/10  done" in cli("list", cwd=moved).stdout


@pytest.mark.parametrize("left_out", ["nothing", ".grade-workspace"])
def test_init_in_a_copy_or_a_clone_makes_no_second_set_of_stubs(cli, work, tmp_path, left_out):
    copy = shutil.copytree(work, tmp_path / "elsewhere/copy", ignore=shutil.ignore_patterns(left_out))
    done = cli("init", cwd=copy)
    assert done.returncode == 2 and "`grade init .`" in done.stderr and not (copy / "work").exists()
    assert "`grade init .`" in cli(cwd=copy).stdout
