import pytest

from grader.authoring.scaffold import add_exercise, from_template
from grader.authoring.verification import verify
from grader.batch.executors import local_executor
from grader.course.course import Course


@pytest.fixture
def course(tmp_path):
    add_exercise(tmp_path / "course", "demo", from_template("demo"))
    return tmp_path / "course"


@pytest.fixture
def exercise(course):
    return course / "exercises/demo"


@pytest.fixture
def solutions(course):
    return course / "solutions/demo"


@pytest.fixture(scope="module")
def workers():
    with local_executor(2) as (executor, _):
        yield executor


@pytest.fixture
def only_problem(course, workers):
    """Verifies the course, which must break just one rule."""

    def run():
        (problem,) = [each for proof in verify(Course(course), [], "local", workers, print) for each in proof.problems]
        return problem

    return run
