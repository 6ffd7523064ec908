import tempfile
from pathlib import Path

import pytest

from grader.authoring.from_tests import from_tests
from grader.course.exercise import Exercise
from grader.grading.verdict import grade
from grader.storage import write_tree
from tests.calling import calls_of, encoded


@pytest.fixture
def graded():
    """Makes an exercise as `grade new --tests` does, and grades the answer, or else the reference."""

    def run(tests, reference, answer=None, module="answer", beside=None, **options):
        with tempfile.TemporaryDirectory() as name:
            folder, files = (
                Path(name),
                {"test_it.py": tests, f"{module}.py": "", "right.py": reference, **(beside or {})},
            )
            write_tree(folder, {path: encoded(text) for path, text in files.items()})
            draft = from_tests("demo", folder / "test_it.py", folder / f"{module}.py", folder / "right.py", print)
            write_tree(folder / "demo", draft.exercise)
            with calls_of(answer or reference, Exercise(folder / "demo"), **options) as calls:
                return grade(calls.session, "seed")

    return run
