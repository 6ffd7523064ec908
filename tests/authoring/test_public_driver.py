import json
import re
import textwrap

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grader.authoring.edition import released_files
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.course.public_driver import public_driver
from grader.errors import CourseError
from grader.grading.suite import check_suite
from tests.answers import write

MANIFEST = """\
title: Sample
file: task.py
entry: solve
checks: [{id: open, title: Open, points: 1, aim: true}, {id: closed, title: Closed, points: 1, secret: true}]
"""


def exercise_with(folder, driver, public="driver='shown'", secret="driver='hidden'", above=""):
    folder = folder / "course/exercises/sample"
    test = "def test_{}(submission):\n    assert submission.call('solve', {}).result == 7\n"
    write(folder / "test_hidden.py", above + test.format("open", public))
    write(folder / "test_secret.py", test.format("closed", secret))
    write(folder / "driver.py", textwrap.dedent(driver))
    for name, text in {"exercise.yaml": MANIFEST, "lesson.md": "", "task.py": "def solve(n): return n"}.items():
        write(folder / name, text)
    return Exercise(folder)


DRIVER = '''\
    """SECRET: what the scenarios are."""
    import functools
    BASE = 3; TABLE = "SECRET"
    STEPS = []
    EXTRA = []
    EXTRA.append("SECRET")
    def step(n):
        return n + BASE
    STEPS.append(step)
    # SECRET: about the next one
    def hidden(solve):
        return helper(solve, TABLE, EXTRA) and shown(solve)
    def helper(*_): return "SECRET"
    class Unused:
        note = "SECRET"
    @functools.cache
    def shown(solve):
        helper = [hidden for hidden in STEPS]
        return solve(helper[0](4))
    if __name__ == "__main__":
        print(hidden("SECRET"))
'''


def run(source, *arguments):
    namespace = {"__name__": "driver"}
    exec(source, namespace)
    return namespace["shown"](lambda n: n, *arguments)


@pytest.mark.parametrize(
    ("public", "above"),
    [
        ("driver='shown'", ""),
        ("'hidden', driver='shown'", ""),
        ("driver=NAME", "NAME = 'shown'\n"),
        ("driver=f'sho{END}'", "END = 'wn'\n"),
        ("**OPTIONS", "OPTIONS = {'driver': 'shown'}\n"),
    ],
)
def test_the_edition_has_only_what_the_public_drivers_reach(tmp_path, public, above):
    released = released_files(exercise_with(tmp_path, DRIVER, public, above=above))["driver.py"]
    assert b"SECRET" not in released and run(released) == 7


def test_the_edition_grades_and_the_course_is_unchanged(cli, tmp_path):
    exercise = exercise_with(tmp_path, DRIVER)
    assert cli("release", "edition", "--course=course").returncode == 0
    for course, score in (("edition", 1), ("course", 2)):
        done = cli("sample", exercise.folder / "task.py", f"--course={course}", "--sandbox=local", "--json")
        assert json.loads(done.stdout)["score"] == score


@pytest.mark.parametrize(
    "driver",
    [
        "def shown(solve, name): return globals()[name]()\ndef easy(): return 7\ndef hard(): return 'SECRET'",
        "def shown(solve, name): return globals()[f'on_{name}']()\ndef on_easy(): return 7\ndef on_hard(): 'SECRET'",
        "ALL = {}\ndef case(f): ALL[f.__name__] = f\n@case\ndef easy(): return 7\n@case\ndef hard(): return 'SECRET'\n"
        "def shown(solve, name): return ALL[name]()",
    ],
)
def test_scenarios_that_are_looked_up_by_name_are_told_apart(tmp_path, driver):
    released = public_driver(exercise_with(tmp_path, driver, "'easy', driver='shown'", "'hard', driver='shown'"))
    assert b"SECRET" not in released and run(released, "easy") == 7


@pytest.mark.parametrize(
    ("driver", "secret"),
    [
        ("def shown(solve, name):\n    if name == 'hard': return 1\n    return 7", "'hard', driver='shown'"),
        ("ALL = {'easy': 7,\n'hard': 1}\ndef shown(solve, name): return ALL[name]", "'hard', driver='shown'"),
        ("ALL = {'easy': 7,\n'hard': 1}\ndef shown(f, n): ALL[n]\ndef hidden(f): ALL['hard']", "driver='hidden'"),
        ("class All:\n  def hard(): 1\n  def easy(): 7\ndef shown(f, n): getattr(All, n)()", "'hard', driver='shown'"),
    ],
)
def test_a_secret_branch_in_shared_code_is_refused(tmp_path, driver, secret):
    with pytest.raises(CourseError, match=r"driver\.py, line 2: only a secret check uses 'hard'"):
        check_suite(exercise_with(tmp_path, driver, "'easy', driver='shown'", secret))


@pytest.mark.parametrize(
    "exercise", [one for one in Course().exercises() if "driver.py" in one.files], ids=lambda one: one.id
)
def test_a_bundled_driver_keeps_what_its_suite_names_when_a_secret_check_is_added(exercise):
    exercise.files = exercise.files | {"test_secret.py": b"DRIVER = 'added'"}
    exercise.files["driver.py"] += b"\ndef added(f): return 'SECRET'\n"
    released, functions = (
        public_driver(exercise).decode(),
        re.findall(rb"(?m)^(?:async )?def (\w+)", exercise.files["driver.py"]),
    )
    named = [name.decode() for name in functions if b'"%b"' % name in exercise.files["test_hidden.py"]]
    assert "SECRET" not in released and all(f"def {name}(" in released for name in named)


@settings(derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sets(st.integers(0, 5), max_size=2), min_size=6, max_size=6))
def test_a_function_is_released_exactly_if_the_public_driver_reaches_it(tmp_path, calls):
    driver = "".join(f"def f{n}(): return [{', '.join(f'f{m}' for m in used)}]\n" for n, used in enumerate(calls))
    reached = [0]
    for n in reached:
        reached += calls[n] - set(reached)
    released = public_driver(exercise_with(tmp_path, driver, "driver='f0'", "driver='f5'"))
    assert re.findall(rb"def f(\d)", released) == [b"%d" % n for n in sorted(reached)]
