import pytest

from grader.course.course import Course
from grader.errors import CourseError
from tests.answers import RIGHT, copy_course, edit, write


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("entry: crunch_all\n", "", "`entry`"),
        ("points: 2}", "points: two}", "checks[3].points"),
        ("points: 2}", "points: 0.3}", "multiple of 0.25"),
        ("points: 2}", "points: 0}", "above 0"),
        ("points: 2}", "points: .inf}", "multiple of 0.25"),
        ("points: 2}", "points: .nan}", "multiple of 0.25"),
        ("title: CPU", "titel: CPU", "`titel`"),
        (", aim: true", ", aim: true, secret: true", "aim: true"),
        ("id: uneven", "id: many", "'many' twice"),
        ("  sequential:", "  sequentail:", "sequentail"),
        ("cpu_seconds: 8", "cpu_seconds: -1", "limits.cpu_seconds"),
        ("file: cruncher.py", "file: ../cruncher.py", "`file`"),
        ("file: cruncher.py", "file: other.py", "other.py is missing"),
        ("checks:", "checks: [", "line"),
        ("entry: crunch_all", "entry: 2031-02-30", "day"),
        ("provides:", "packages: {numpy: numpy}\nprovides:", "packages"),
    ],
)
def test_a_bad_manifest_is_named_with_its_field(tmp_path, old, new, words):
    edit(copy_course(tmp_path) / "exercises/ex3/exercise.yaml", old, new)
    with pytest.raises(CourseError) as error:
        Course(tmp_path).exercise("ex3")
    assert "ex3/exercise.yaml" in str(error.value) and words in str(error.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def test_empty", "def test_other", "test_empty, test_other"),
        ("def test_empty(submission)", "def test_empty(submision)", "submision"),
        ("assert run.result == []", "run.reslut", "AttributeError"),
        ("assert run.result == []", "__import__('pytest').skip()", "Skipped"),
        ("UNEVEN = [", "import nothing_at_all\nUNEVEN = [", "nothing_at_all"),
    ],
)
def test_a_bad_suite_is_neither_a_zero_nor_a_pass(cli, tmp_path, old, new, words):
    edit(copy_course(tmp_path / "course") / "exercises/ex3/test_hidden.py", old, new)
    done = cli("ex3", write(tmp_path / "a.py", RIGHT), "--course", "course", "--sandbox", "local", "--json")
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_pins_are_read_as_windows_saves_them(tmp_path, encoding):
    (copy_course(tmp_path) / "exercises/ex3/requirements.txt").write_bytes("idna==3.7  # é\r\n".encode(encoding))
    assert "idna==3.7" in Course(tmp_path).exercise("ex3").requirements.split("\n")


def test_each_lesson_states_the_points_of_each_check():
    for exercise in Course().exercises():
        rows = [line for line in exercise.files["lesson.md"].decode().splitlines() if line.startswith("| ")]
        rules = [
            (row.split("|")[-2].strip(), "**Aim:**" in row) for row in rows if row.split("|")[-2].strip().isdigit()
        ]
        assert rules == [(str(check.points), check.aim) for check in exercise.manifest.checks]
        assert exercise.max_score == 10


def test_a_provided_module_may_use_a_package_that_the_student_never_names(graded, tmp_path):
    course = copy_course(tmp_path / "course")
    write(course / "exercises/ex1/slow_web.py", "import requests\nget = lambda url: requests.get(url).text")
    report = graded("ex1", "from slow_web import get\nfetch_all = lambda urls: [*map(get, urls)]", "--course", course)
    assert report["checks"][0]["passed"]


@pytest.mark.parametrize("before", ["UNEVEN = [", "assert run.result == []"])
def test_ctrl_c_within_pytest_is_an_interruption(cli, tmp_path, before):
    interrupt = "__import__('signal').raise_signal(2); "
    edit(copy_course(tmp_path / "course") / "exercises/ex3/test_hidden.py", before, interrupt + before)
    assert cli("ex3", write(tmp_path / "a.py", RIGHT), "--course", "course", "--sandbox", "local").returncode == 130
