"""Puts the files of programs/ before the judge, in this process."""

import ast
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

from grader.course.course import Course
from grader.grading.session import Session
from grader.grading.stage import Stage
from grader.sandbox.local import LocalSandbox
from grader.submission.files import Submission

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
    submission = Submission(f"{program}.py", source_of(program))
    with LocalSandbox(print) as sandbox:
        yield Session(sandbox, _exercise_with_web_and_workload(), submission, real_time)


@contextmanager
def simulated(program):
    """A fall to the real clock would give the right times too, only slowly, so it counts as a failure."""
    with loaded(program) as session:
        yield session
        assert not session.real_time, session.notes


def call(session, function, *arguments):
    return finished(Stage(session, "seed").call(function, *arguments))


def finished(run):
    assert run.returned, (run.trace.ending, run.trace.detail, run.outcome.error, run.trace.output)
    return run


def about(seconds):
    """Libraries round their timeouts up to a millisecond."""
    return pytest.approx(seconds, abs=0.005)


def _exercise_with_web_and_workload():
    web, work = Course().exercise("ex1"), Course().exercise("ex3")
    work.manifest = msgspec.structs.replace(work.manifest, packages=web.manifest.packages)
    work.files = web.files | work.files
    return work
