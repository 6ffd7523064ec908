"""Grading one student, in a worker process on this machine or another."""

import atexit
import functools
import platform
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from grader import __version__
from grader.batch.records import Verdict
from grader.course.exercise import SECRET_SUITE, Exercise
from grader.errors import GradeError, GraderFailure
from grader.grading.session import Session
from grader.result import Result, SandboxKind
from grader.sandbox.choice import SandboxPlan, plan_sandbox
from grader.sandbox.sandbox import Sandbox
from grader.storage import content_hash, fingerprint, read_tree, write_tree
from grader.submission.files import Submission

_DECIDING_FOLDERS = ("course", "grading", "inside", "sandbox")


class ExerciseBundle(NamedTuple):
    """An exercise in the form that is sent to a worker, which has no access to the batch folder."""

    files: dict[str, bytes]
    hash: str
    seed: str


class Environment(NamedTuple):
    """What a verdict depends on, apart from the submission and the exercise."""

    image: str
    grader_hash: str

    def key(self, bundle: ExerciseBundle, submission_hash: str) -> str:
        return fingerprint([submission_hash, bundle.hash, bundle.seed, *self])


class Job(NamedTuple):
    """All that a worker needs to grade one student."""

    sandbox: SandboxKind
    bundles: dict[str, ExerciseBundle]
    environment: Environment
    submissions: dict[str, Submission]  # one student's, by exercise
    reveal_secrets: bool = False


Outcomes = dict[str, Verdict | GradeError]  # by exercise

_pytest_lock = threading.Lock()  # pytest.main is not thread-safe, and a cluster's worker may have threads
_resource_lock = threading.Lock()  # held while a sandbox or a copy of an exercise is made or removed
_open_sandboxes: set[Sandbox] = set()
_plans: dict[str, SandboxPlan] = {}
_exercises: dict[str, Exercise] = {}
scratch_folder: Path | None = None  # for copies of the exercises; a local pool provides it


@functools.cache
def grader_hash() -> str:
    package = Path(__file__).parents[1]
    return fingerprint([content_hash(read_tree(package / folder)) for folder in _DECIDING_FOLDERS])


def environment_of(plan: SandboxPlan) -> Environment:
    return Environment(plan.image or f"local Python {platform.python_version()}", grader_hash())


def prepare(sandbox: SandboxKind, bundles: dict[str, ExerciseBundle]) -> Environment:
    """Builds the image on a cluster's worker."""
    return environment_of(_plan(sandbox, bundles))


def grade_student(job: Job) -> Outcomes:
    """Each student gets a sandbox that nobody has used."""
    from grader.grading.verdict import start_grading

    outcomes: Outcomes = {}
    with ExitStack() as resources:
        try:
            sandbox = resources.enter_context(open_sandbox(job))
        except GradeError as error:
            return dict.fromkeys(job.submissions, error)
        try:
            # An error may leave the sandbox in the middle of a call. What has no outcome then gets a new one.
            started = {}
            for id, submission in job.submissions.items():
                exercise = exercise_from(id, job.bundles[id])
                session = Session(sandbox, exercise, submission, real_time=False)
                finish = start_grading(session, job.bundles[id].seed, job.reveal_secrets)
                if SECRET_SUITE in exercise.files:
                    started[id] = finish
                else:
                    outcomes[id] = _verdict(job, id, finish())
            for id, finish in started.items():
                outcomes[id] = _verdict(job, id, finish())
        except GradeError as error:
            outcomes[id] = error
    return outcomes


@contextmanager
def open_sandbox(job: Job) -> Iterator[Sandbox]:
    """While it is open, no other thread of this process grades."""
    with _pytest_lock:
        plan = _plan(job.sandbox, job.bundles)
        if environment_of(plan) != job.environment:
            raise GraderFailure("A worker has another release of grade or another base image. Make them the same.")
        with _resource_lock:
            _open_sandboxes.add(sandbox := plan.open())
        try:
            yield sandbox
        finally:
            with _resource_lock:
                sandbox.close()
                _open_sandboxes.discard(sandbox)


def _verdict(job: Job, id: str, result: Result) -> Verdict:
    bundle, (image, grader) = job.bundles[id], job.environment
    return Verdict(job.submissions[id].digest, bundle.hash, bundle.seed, image, __version__, grader, result)


def shut_down() -> None:
    """Close what is open, and let nothing open again. The process must end after this."""
    _resource_lock.acquire()
    for sandbox in _open_sandboxes:
        sandbox.close()
    if scratch_folder:
        shutil.rmtree(scratch_folder, ignore_errors=True)


def _plan(sandbox: SandboxKind, bundles: dict[str, ExerciseBundle]) -> SandboxPlan:
    key = fingerprint([sandbox, sorted(bundle.hash for bundle in bundles.values())])
    if key not in _plans:
        _plans[key] = plan_sandbox(
            sandbox, [exercise_from(id, bundle) for id, bundle in bundles.items()], lambda _: None
        )
    return _plans[key]


def exercise_from(id: str, bundle: ExerciseBundle) -> Exercise:
    global scratch_folder
    with _resource_lock:
        if scratch_folder is None:
            scratch_folder = Path(tempfile.mkdtemp(prefix="grade-"))
            atexit.register(shutil.rmtree, scratch_folder, ignore_errors=True)
        if bundle.hash not in _exercises:
            write_tree(scratch_folder / bundle.hash / id, bundle.files)
            _exercises[bundle.hash] = Exercise(scratch_folder / bundle.hash / id)
    return _exercises[bundle.hash]
