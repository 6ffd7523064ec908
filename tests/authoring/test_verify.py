import shutil

import pytest

from grader.authoring.lesson_points import lesson_states_the_points
from grader.authoring.rules import reference_has_a_margin
from grader.authoring.verification import SEEDS
from grader.course.exercise import Exercise
from grader.grading.scenario import secret_for
from grader.result import CheckResult, Measurement, Result
from tests.answers import edit, write

REFERENCE, SLOW, CARELESS = "right-thread-pool.py", "wrong-waits-for-each.py", "wrong-takes-what-succeeds-first.py"


def test_the_stub_must_score_nothing(exercise, solutions, only_problem):
    shutil.copy(solutions / REFERENCE, exercise / "demo_task.py")
    path, text = only_problem()
    assert path == exercise / "demo_task.py" and "scores 10/10" in text and "aim overlap" in text


@pytest.mark.parametrize("added", ["title: Again", "limits: {threads: 9, threads: 10}"])
def test_the_manifest_must_not_repeat_a_key(exercise, only_problem, added):
    manifest = write(exercise / "exercise.yaml", f"{(exercise / 'exercise.yaml').read_text()}{added}\n")
    path, text = only_problem()
    assert path == manifest and f"Line {len(manifest.read_text().splitlines())} gives `t" in text


def test_a_reference_must_pass_secret_checks_too(solutions, only_problem):
    wraps = (
        "        try:\n            return list(pool.map(look_up, keys))\n        except ValueError:\n            1 / 0"
    )
    edit(solutions / REFERENCE, "        return list(pool.map(look_up, keys))", wraps)
    path, text = only_problem()
    assert path == solutions / REFERENCE and "8/10" in text and "ZeroDivisionError" in text


def test_a_reference_must_pass_on_every_seed(exercise, only_problem):
    unlucky = secret_for(SEEDS[-1], "x")
    edit(exercise / "test_hidden.py", "< 1.2", f"< 1.2\n    assert workload.secret('x') != {unlucky!r}")
    assert "1 of 3 seeds" in only_problem().text


def test_a_reference_must_have_a_margin(exercise, solutions, only_problem):
    edit(exercise / "test_hidden.py", "< 1.2", "< 1.01")
    path, text = only_problem()
    assert path == solutions / REFERENCE and "overlap by less than 2%" in text


@pytest.mark.parametrize(
    ("value", "relation", "bound", "unit", "too_close"),
    [
        (0.2, ">=", 0.195, "s", False),
        (0.2, ">=", 0.199, "s", True),
        (0.98, "<", 1, "s", False),
        (1, "<=", 1, "s", True),
        (0, "<=", 0, "s", False),
        (4, "<=", 4, "", False),
    ],
)
def test_the_margin_is_for_times_alone(value, relation, bound, unit, too_close):
    check = CheckResult("a", "A", True, 1, 1, True, [], [Measurement("m", value, relation, bound, unit, True)])
    result = Result(
        exercise="e", title="E", file="e.py", score=1, max_score=1, sandbox="local", clock="simulated", checks=[check]
    )
    assert bool(list(reference_has_a_margin([result]))) == too_close


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("expect: sequential", "expect: deadlock", "must get deadlock at line 9, but gets sequential at line 9"),
        ("keys]  # here", "keys]\n# here", "must get sequential at line 10, but gets sequential at line 9"),
        ("[pool.submit(look_up, key).result() for key in keys]", "list(pool.map(look_up, keys))", "full marks"),
        ("expect: sequential", "expect: sequental", "Did you mean sequential"),
        ("# expect: sequential\n", "", "first line"),
        ("as pool:", "as pool:  # here", "Lines 8 and 9"),
    ],
)
def test_a_wrong_answer_must_get_its_finding(solutions, only_problem, old, new, words):
    edit(solutions / SLOW, old, new)
    path, text = only_problem()
    assert path == solutions / SLOW and words in text


def test_every_check_must_be_failed_by_an_answer_that_runs(solutions, only_problem):
    edit(solutions / CARELESS, " if not future.exception()", "")
    write(solutions / "wrong-renamed.py", "# expect: missing\n")
    path, text = only_problem()
    assert path == solutions and "fails the check error" in text


def test_there_must_be_a_reference(solutions, only_problem):
    (solutions / REFERENCE).unlink()
    assert "no reference" in only_problem().text


def test_a_misnamed_solution_is_told_from_a_helper(solutions, only_problem):
    write(solutions / "sizes.py", "")
    edit(solutions / REFERENCE, "from service", "import sizes\nfrom service")
    assert write(solutions / "rigth-other.py", "") == only_problem().path


def test_solutions_must_belong_to_an_exercise(course, only_problem):
    assert write(course / "solutions/dmeo/right-a.py", "").parent == only_problem().path


def test_the_students_edition_must_have_the_files_that_its_suite_reads(exercise, only_problem):
    write(exercise / "bound.txt", "1.2")
    edit(exercise / "test_hidden.py", "< 1.2", "< float(open(__file__.replace('test_hidden.py', 'bound.txt')).read())")
    path, text = only_problem()
    assert path == exercise / "exercise.yaml" and "`provides`" in text and "bound.txt" in text


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("test_hidden.py", "test_order", "test_other", "differ in test_order, test_other"),
        ("exercise.yaml", ", secret: true", "", "without `secret: true`, but they differ in test_error"),
        ("exercise.yaml", "points: 3", "points: 3, secret: true", "differ in test_order"),
        ("exercise.yaml", "aim: true", "aim: true, secret: true", "that is not secret"),
        ("exercise.yaml", "[service.py]", "[service.py, test_secret.py]", "hands test_secret.py to students"),
        ("test_secret.py", "run.raised", "run.risen", "test_secret.py broke in test_error: line 4: AttributeError"),
    ],
)
def test_manifest_and_suites_must_agree_and_work(exercise, only_problem, file, old, new, words):
    edit(exercise / file, old, new)
    assert words in only_problem().text


def test_the_exit_status_tells_a_problem_from_a_broken_course_and_a_failed_grader(cli, course, solutions, no_docker):
    def verify(*arguments, sandbox="local"):
        done = cli("verify", *arguments, "--course", course, "--sandbox", sandbox, env=no_docker)
        return done.returncode, done.stdout + done.stderr

    cli("new", "broken", "--course", course)
    (course / "exercises/broken/test_secret.py").unlink()
    edit(solutions / SLOW, "expect: sequential", "expect: deadlock")
    status, said = verify("demo")
    assert status == 1 and f"course/solutions/demo/{SLOW}: " in said and "broken" not in said
    status, said = verify("broken")
    assert status == 2 and "test_secret.py is missing" in said
    assert verify("demo", sandbox="docker")[0] == 3
    shutil.rmtree(course / "solutions")
    status, said = verify()
    assert status == 2 and "has no solutions/" in said


def test_a_lesson_must_state_the_manifests_points(exercise, only_problem):
    edit(exercise / "lesson.md", "| 3 |", "| 4 |")
    path, text = only_problem()
    assert path == exercise / "lesson.md" and "4 + 5 + 2 = 11" in text and "3 + 5 + 2 = 10" in text


@pytest.mark.parametrize(
    ("rows", "agrees"),
    [
        ("order of the keys|3\nlookups take a second|5\nfailed|2", True),
        ("lookups take a second|**5**\norder of the keys|3 points\nfailed|2,0\n**Total**|10", True),
        ("everything public|8", True),
        ("one|7.5\nother|2.5", True),
        ("order of the keys|5\nlookups take a second|3\nfailed|2", False),
        ("a|4\nb|4\nc|2", False),
        ("a|3\nb|5\nc|2\nTotal|12", False),
        ("a|3\nb|2", False),
    ],
)
def test_a_lessons_rows_may_be_grouped_or_in_another_order(exercise, rows, agrees):
    write(exercise / "lesson.md", f"Size|Seconds\n-|-\na|99\n\nRule|Points\n-|-\n{rows}\n")
    assert (not list(lesson_states_the_points(Exercise(exercise)))) == agrees
