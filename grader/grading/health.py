"""Trying each part that a grading needs, for real."""

import platform
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader import __version__
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GraderFailure
from grader.grading.session import Session
from grader.grading.stage import new_seed
from grader.grading.verdict import grade
from grader.result import SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.sandbox.daemon import connect, docker_failures
from grader.submission.files import Submission
from grader.wording import Announce


class Symptom(NamedTuple):
    subject: str
    works: bool
    detail: str


def examine(course_folder: Path | None, announce: Announce) -> Iterator[Symptom]:
    yield Symptom("grade", True, f"{__version__} on Python {platform.python_version()}, {platform.system()}")
    exercises = Course(course_folder).exercises()
    yield Symptom("course", True, ", ".join(exercise.id for exercise in exercises))
    daemon = _daemon()
    yield daemon
    if daemon.works:
        yield _sandbox("docker", exercises, announce)
    yield _sandbox("local", exercises, announce)


def _daemon() -> Symptom:
    try:
        with docker_failures("describe itself"):
            info = connect().info()
    except GraderFailure as error:
        return Symptom("Docker", False, str(error))
    detail = f"Engine {info['ServerVersion']}"
    if not (info.get("MemoryLimit") and info.get("PidsLimit")):
        detail += "; it cannot cap memory or processes, so enable cgroup v2 before grading others' code"
    return Symptom("Docker", True, detail)


def _sandbox(kind: SandboxKind, exercises: list[Exercise], announce: Announce) -> Symptom:
    exercise = exercises[0]
    try:
        with plan_sandbox(kind, exercises, announce).open(announce) as sandbox:
            for requirements in {each.requirements for each in exercises} - {""}:
                sandbox.package_folder(requirements)
            session = Session(sandbox, exercise, Submission(exercise.manifest.file, exercise.stub), False)
            result = grade(session, new_seed())
    except GraderFailure as error:
        return Symptom(f"{kind} sandbox", False, str(error).replace(" `grade doctor` says what to mend.", ""))
    detail = " ".join([f"graded the stub of {exercise.id} on the {result.clock} clock.", *result.notes])
    return Symptom(f"{kind} sandbox", True, detail)
