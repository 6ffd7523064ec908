"""Grading one student, in a worker process on this machine or another."""

import functools
import platform
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from grader import __version__
from grader.batch.records import Verdict
from grader.course.exercise import Exercise
from grader.errors import GradeError, GraderFailure
from grader.grading.session import Session
from grader.result import SandboxKind
from grader.sandbox.choice import SandboxPlan, plan_sandbox
from grader.sandbox.sandbox import Sandbox
from grader.storage import content_hash, fingerprint, read_tree, write_tree
from grader.submission.files import Submission
from grader.wording import Announce

_DECIDING_FOLDERS = ("course", "grading", "inside", "sandbox")


class Paper(NamedTuple):
    """An exercise as it travels: a worker has no access to the batch folder."""

    files: dict[str, bytes]
    hash: str
    seed: str


class Conditions(NamedTuple):
    """All but the submission and the exercise that a verdict depends on."""

    image: str
    grader_hash: str

    def key(self, paper: Paper, submission_hash: str) -> str:
        return fingerprint([submission_hash, paper.hash, paper.seed, *self])


class Order(NamedTuple):
    """All that a worker needs to grade one student."""

    sandbox: SandboxKind
    papers: dict[str, Paper]
    conditions: Conditions
    submissions: dict[str, Submission]  # one student's, by exercise
    reveal_secrets: bool = False


Outcomes = dict[str, Verdict | GradeError]  # by exercise

_pytest_lock = threading.Lock()  # pytest.main is not thread-safe, and a cluster's worker may have threads
_sandbox_lock = threading.Lock()
_open_sandboxes: set[Sandbox] = set()
_plans: dict[str, SandboxPlan] = {}
_exercises: dict[str, Exercise] = {}


@functools.cache
def grader_hash() -> str:
    package = Path(__file__).parents[1]
    return fingerprint([content_hash(read_tree(package / folder)) for folder in _DECIDING_FOLDERS])


def conditions_of(plan: SandboxPlan) -> Conditions:
    return Conditions(plan.image or f"local Python {platform.python_version()}", grader_hash())


def prepare(sandbox: SandboxKind, papers: dict[str, Paper], announce: Announce = lambda _: None) -> Conditions:
    return conditions_of(_plan(sandbox, papers, announce))


def grade_student(order: Order) -> Outcomes:
    """Each student gets a sandbox that nobody has used."""
    from grader.grading.verdict import grade

    outcomes: Outcomes = {}
    with _pytest_lock:
        try:
            plan = _plan(order.sandbox, order.papers, lambda _: None)
            if conditions_of(plan) != order.conditions:
                raise GraderFailure("A worker has another release of grade or another base image. Make them the same.")
            with _sandbox_lock:
                _open_sandboxes.add(sandbox := plan.open())
        except GradeError as error:
            return dict.fromkeys(order.submissions, error)
        try:
            for id, submission in order.submissions.items():
                paper = order.papers[id]
                try:
                    session = Session(sandbox, _exercise(id, paper), submission, real_time=False)
                    result = grade(session, paper.seed, order.reveal_secrets)
                except GradeError as error:
                    outcomes[id] = error
                    break  # the sandbox may be in the middle of a call; the rest get a new one
                image, grader = order.conditions
                outcomes[id] = Verdict(submission.digest, paper.hash, paper.seed, image, __version__, grader, result)
        finally:
            with _sandbox_lock:
                sandbox.close()
                _open_sandboxes.discard(sandbox)
    return outcomes


def shut_down() -> None:
    """Close what is open, and let nothing open again. The process must end after this."""
    _sandbox_lock.acquire()
    for sandbox in _open_sandboxes:
        sandbox.close()
    _scratch().cleanup()


def _plan(sandbox: SandboxKind, papers: dict[str, Paper], announce: Announce) -> SandboxPlan:
    key = fingerprint([sandbox, sorted(paper.hash for paper in papers.values())])
    if key not in _plans:
        _plans[key] = plan_sandbox(sandbox, [_exercise(id, paper) for id, paper in papers.items()], announce)
    return _plans[key]


def _exercise(id: str, paper: Paper) -> Exercise:
    if paper.hash not in _exercises:
        folder = Path(_scratch().name, paper.hash, id)
        write_tree(folder, paper.files)
        _exercises[paper.hash] = Exercise(folder)
    return _exercises[paper.hash]


@functools.cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="grade-")
