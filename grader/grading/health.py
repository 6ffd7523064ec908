"""The checks of `grade doctor`. Each sandbox is checked by grading a small program in it."""

import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader import __version__
from grader.course.course import Course
from grader.course.exercise import LESSON, MANIFEST, SUITE, Exercise
from grader.errors import GraderFailure
from grader.grading.scenario import new_seed
from grader.grading.session import Session
from grader.grading.verdict import grade
from grader.result import Result, SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.sandbox.daemon import connect, docker_failures
from grader.storage import write_tree
from grader.submission.files import Submission
from grader.wording import Announce

# The stub is a right answer. It hardly waits and is not timed, so it is also quick and passes on the real clock.
_TEST_EXERCISE = {
    MANIFEST: b"""
title: Health check
file: answer.py
entry: run_all
provides: [jobs.py]
work: [jobs.run]
checks: [{id: results, title: Jobs run in a child process, points: 1, aim: true}]
""",
    LESSON: b"",
    "jobs.py": b"def run(job): ...",
    "answer.py": b"""
from concurrent.futures import ProcessPoolExecutor
from jobs import run

def run_all(jobs):
    with ProcessPoolExecutor(1) as pool:
        return list(pool.map(run, jobs))
""",
    SUITE: b"""
def test_results(submission, workload):
    jobs = workload.jobs(2, cost=0.01)
    assert submission.call("run_all", jobs.inputs).result == jobs.results
""",
}


class HealthCheck(NamedTuple):
    subject: str
    passed: bool
    detail: str


def run_health_checks(course_folder: Path | None, announce: Announce) -> Iterator[HealthCheck]:
    yield HealthCheck("grade", True, f"{__version__} on Python {platform.python_version()}, {platform.system()}")
    exercises = Course(course_folder).exercises()
    yield HealthCheck("course", True, ", ".join(exercise.id for exercise in exercises))
    daemon = _check_daemon()
    yield daemon
    if daemon.passed:
        yield _check_sandbox("docker", exercises, announce)
    yield _check_sandbox("local", exercises, announce)


def _check_daemon() -> HealthCheck:
    try:
        with docker_failures("report its settings"):
            info = connect().info()
    except GraderFailure as error:
        return HealthCheck("Docker", False, str(error))
    detail = f"{'Podman' if connect().is_podman else 'Engine'} {info['ServerVersion']}"
    if not (info.get("MemoryLimit") and info.get("PidsLimit")):
        detail += ". It cannot limit memory or processes. Enable cgroup v2 before you grade other people's code."
    return HealthCheck("Docker", True, detail)


def _check_sandbox(kind: SandboxKind, exercises: list[Exercise], announce: Announce) -> HealthCheck:
    subject = f"{kind} sandbox"
    try:
        result = _grade_test_exercise(kind, exercises, announce)
    except GraderFailure as error:
        return HealthCheck(subject, False, str(error))
    if not result.full_marks:
        problem = result.checks[0].findings[0].message
        return HealthCheck(
            subject, False, f"A correct program failed: {problem} This is a bug in grade; please report it."
        )
    return HealthCheck(subject, True, " ".join([f"graded a test program on the {result.clock} clock.", *result.notes]))


def _grade_test_exercise(kind: SandboxKind, exercises: list[Exercise], announce: Announce) -> Result:
    """The sandbox is prepared for the whole course, so that a package which cannot be installed shows here."""
    with tempfile.TemporaryDirectory(prefix="grade-") as folder:
        write_tree(Path(folder, "health"), _TEST_EXERCISE)
        exercise = Exercise(Path(folder, "health"))
        with plan_sandbox(kind, [exercise, *exercises], announce).open(announce) as sandbox:
            for requirements in {each.requirements for each in exercises} - {""}:
                sandbox.package_folder(requirements)
            answer = Submission(exercise.manifest.file, exercise.stub)
            return grade(Session(sandbox, exercise, answer, False), new_seed())
