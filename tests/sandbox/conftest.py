import pytest

from tests.answers import copy_course, edit


@pytest.fixture
def quick_course(tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "exercises/ex3/exercise.yaml", "cpu_seconds: 8", "cpu_seconds: 1.8")
    edit(course / "exercises/ex3/exercise.yaml", "memory_mb: 1024", "memory_mb: 256")
    return course
