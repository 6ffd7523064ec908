"""Calls source text through a real judge, in this process, as a suite would."""

import os
import tempfile
import textwrap
from contextlib import contextmanager
from pathlib import Path

import yaml
from hypothesis import HealthCheck, settings

from grader.course.exercise import Exercise
from grader.grading.calls import Calls
from grader.grading.scenario import ScenarioBuilder
from grader.grading.session import Session
from grader.grading.verdict import grade
from grader.sandbox.choice import plan_sandbox
from grader.storage import write_tree
from grader.submission.files import Submission


def seeded(examples):
    """GRADE_TESTS_EXAMPLES multiplies the number, for a longer search."""
    examples *= int(os.environ.get("GRADE_TESTS_EXAMPLES", 1))
    return settings(
        max_examples=examples, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
    )


def encoded(text):
    return text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()


@contextmanager
def exercise_with(suite="def test_it(): pass", files=None, **fields):
    """It has a check for each test of the suite, and provides the files."""
    files = {name: encoded(text) for name, text in (files or {}).items()}
    tests = [
        line[9:].partition("(")[0] for line in encoded(suite).decode().splitlines() if line.startswith("def test_")
    ]
    manifest = {
        "title": "Test",
        "file": "answer.py",
        "entry": "main",
        "checks": [{"id": test.replace("_", "-"), "title": test, "points": 1, "aim": True} for test in tests],
        "provides": [name for name in files if name not in ("driver.py", "requirements.txt")],
        **fields,
    }
    files |= {"answer.py": b"", "lesson.md": b"", "test_hidden.py": encoded(suite)}
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder, "demo"), files | {"exercise.yaml": yaml.safe_dump(manifest).encode()})
        yield Exercise(Path(folder, "demo"))


@contextmanager
def calls_of(source, exercise, sandbox="local", real_time=False):
    with plan_sandbox(sandbox, [exercise], print).open() as opened:
        yield Calls(Session(opened, exercise, Submission("answer.py", encoded(source)), real_time))


def builder_for(calls):
    return ScenarioBuilder(calls, "seed")


def execution_of(run):
    return run._execution


def result_of(source, suite, files=None, sandbox="local", real_time=False, **fields):
    with exercise_with(suite, files, **fields) as exercise, calls_of(source, exercise, sandbox, real_time) as calls:
        return grade(calls.session, "seed")


def finding_of(result):
    """Of the first check that failed."""
    return next(finding for check in result.checks for finding in check.findings)
