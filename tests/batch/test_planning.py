"""Which course is used, and which exercises count."""

import pytest

from grader.errors import UsageError
from grader.storage import read_tree
from tests.answers import RIGHT, copy_course, write
from tests.batch.stand_in import answer, canvas_export, write_exercise


def canvas(students, **others):
    """Everyone answers `add`, and the first few answer each other exercise too."""
    counts = {"add": students} | others
    return {f"s{n}_{n}_9{n}_{id}.py": answer(id) for id, first in counts.items() for n in range(1, first + 1)}


@pytest.mark.parametrize(("students", "ahead"), [(5, 1), (20, 2)])
def test_a_few_who_work_ahead_add_no_exercise(term, students, ahead):
    term.run(term.download(canvas(students, sort=ahead)), canvas_export(*range(1, students + 1)))
    assert list(term.uploaded().values()) == [20] * students
    assert "sort: handed in, but not counted" in term.note("1")


def test_an_exercise_that_most_worked_on_counts_for_all(term):
    term.run(term.download(canvas(3, sort=2)), canvas_export(1, 2, 3))
    assert term.uploaded() == {"1": 20, "2": 20, "3": 10}


@pytest.mark.parametrize(("students", "some"), [(3, 1), (10, 2), (10, 6)])
@pytest.mark.parametrize(
    ("reply", "last_score"),
    [({"exercise_ids": ("add",)}, 20), ({"dropped_ids": ("sort",)}, 20), ({"exercise_ids": ("add", "sort")}, 10)],
)
def test_an_unclear_exercise_is_asked_about_once(term, students, some, reply, last_score):
    export = canvas_export(*range(1, students + 1))
    with pytest.raises(UsageError, match="not clear whether to count sort"):
        term.run(term.download(canvas(students, sort=some)), export)
    assert not list(term.out.glob("*.csv"))
    for options in (reply, {}):
        term.run(export=export, **options)
        assert term.uploaded()[str(students)] == last_score


def test_an_exercise_is_asked_about_when_the_rest_of_the_class_arrives_without_it(term):
    term.run(term.download(canvas(1, sort=1)))
    with pytest.raises(UsageError, match="count sort"):
        term.run(term.download(canvas(12, sort=1)))
    assert set(term.run(dropped_ids=("sort",)).values()) == {("10", "graded")}


def test_the_class_can_add_an_exercise_unless_staff_named_them(term):
    term.run(term.download(canvas(3)))
    assert term.run(term.download(canvas(3, sort=3)))["1"] == ("20", "graded")
    term.run(exercise_ids=("add", "sort"))
    with pytest.raises(UsageError, match="count zip"):
        term.run(term.download(canvas(3, sort=3, zip=3)))


def test_one_e_mailed_file_adds_no_exercise(term):
    term.run(term.download(canvas(6)))
    rows = term.run(write(term.folder / "mail/sort.py", answer("sort")), student="2")
    assert set(rows.values()) == {("10", "graded")}


def test_work_that_cannot_be_read_shows_that_an_exercise_was_set(term):
    named = {f"s{n}_{n}_8{n}_sort.ipynb": "{}" for n in range(2, 7)}
    rows = term.run(term.download(canvas(6, sort=1) | named), canvas_export(*range(1, 7)))
    assert (term.uploaded(), rows["2"]) == ({"1": 20}, ("", "needs-review"))


def test_archives_that_cannot_be_read_leave_it_unclear(term):
    with pytest.raises(UsageError, match="count sort"):
        term.run(term.download(canvas(6, sort=1) | {f"s{n}_{n}_8{n}_rest.rar": "" for n in range(2, 7)}))


@pytest.mark.parametrize("command", [["batch", "../class", "--out=../out"], ["release", "../edition"], ["verify"]])
def test_staff_commands_stop_inside_a_course_that_was_not_named(cli, folders, tmp_path, command):
    folders(alpha=RIGHT)
    write_exercise(tmp_path / "course", "add")
    before = read_tree(tmp_path)
    done = cli(*command, cwd=tmp_path / "course")
    assert done.returncode == 2 and f"--course {tmp_path / 'course'}`" in done.stderr
    assert read_tree(tmp_path) == before


@pytest.mark.parametrize("inside", ["source", "out"])
def test_a_download_or_a_folder_inside_a_changed_copy_of_the_bundled_course_stops_too(term, inside):
    write(copy_course(term.folder / "mine") / "exercises/ex3/note.txt", "changed")
    term.out = term.folder / ("mine/out" if inside == "out" else "out")
    source = term.download({"a/cruncher.py": RIGHT}, "mine/class" if inside == "source" else "class")
    with pytest.raises(UsageError, match="mine is a course"):
        term.run(source, course_folder=None)


def test_the_course_in_use_is_always_named(cli, term):
    source = term.download(canvas(1))
    term.run()
    assert f"Course: {term.course}." in (term.out / "index.html").read_text()
    later = cli("batch", source, "--out", term.out, "--dry-run").stdout
    assert f"Course: the copy from {term.course}" in later and "Would grade add" in later
    unchanged = copy_course(term.folder / "clone")
    assert cli("batch", source, "--dry-run", cwd=unchanged).stdout.startswith("Course: the one bundled")
    assert f"not the one in {term.course}" in cli("list", cwd=term.course / "exercises").stderr
