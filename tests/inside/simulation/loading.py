"""Puts the files of programs/ before the judge, in this process."""

import ast
from contextlib import contextmanager
from pathlib import Path

import pytest

from grader.course.course import Course
from tests.calling import builder_for, calls_of, execution_of, exercise_with

PROGRAMS = Path(__file__).with_name("programs")


def source_of(program):
    return (PROGRAMS / f"{program}.py").read_bytes()


def cases_in(program):
    """The program's public functions, so that none can be added and left untested."""
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    names = [node.name for node in ast.parse(source_of(program)).body if isinstance(node, functions)]
    return [name for name in names if not name.startswith("_")]


@contextmanager
def loaded(program, real_time=False):
    web, work = Course().exercise("ex1"), Course().exercise("ex3")
    files = {"workload.py": work.files["workload.py"], "requirements.txt": web.files["requirements.txt"]}
    with (
        exercise_with(files=files, packages=web.manifest.packages, work=["workload.crunch"]) as exercise,
        calls_of(source_of(program), exercise, real_time=real_time) as calls,
    ):
        yield calls


def call(calls, function, *arguments):
    return finished(builder_for(calls).call(function, *arguments))


def finished(run):
    """Following the real clock would give the right times too, only slowly, so it counts as a failure."""
    execution = execution_of(run)
    assert execution.returned, (execution.trace.ending, execution.trace.detail, execution.error, execution.trace.output)
    assert not execution.trace.real_timer
    return run


def about(seconds):
    """Libraries round their timeouts up to a millisecond."""
    return pytest.approx(seconds, abs=0.005)
