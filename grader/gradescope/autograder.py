"""What setup.sh and run_autograder do, as root, in Gradescope's container."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.gradescope.results import results_json
from grader.grading.session import Session
from grader.grading.stage import new_seed
from grader.grading.verdict import grade, ungraded
from grader.intake import HandIn, read_one_student, wanted_for
from grader.result import Kind, Result
from grader.sandbox import packages
from grader.sandbox.local import LocalSandbox
from grader.sandbox.sandbox import Sandbox
from grader.storage import write_atomically

INSTALLATION = "/opt/grade/venv"  # made by setup.sh
AUTOGRADER = Path("/autograder")
SUBMISSION_USER = 60000


def prepare() -> None:
    for exercise in _exercises():
        if exercise.requirements:
            packages.installed(exercise.requirements, print)


def run() -> None:
    """Writes results.json last. Gradescope would record a fallback file's score as the student's own."""
    exercises = _exercises()
    hand_in = read_one_student(AUTOGRADER / "submission", "student", wanted_for(exercises))
    with LocalSandbox(print, SUBMISSION_USER) as sandbox:
        results = [_result(exercise, hand_in, sandbox) for exercise in exercises]
    notes = list(filter(None, [hand_in.review, *hand_in.notes]))
    write_atomically(AUTOGRADER / "results" / "results.json", json.dumps(results_json(results, notes)).encode())


def _exercises() -> Sequence[Exercise]:
    if sys.prefix != INSTALLATION:
        raise UsageError(
            "This empties /tmp, so it runs only in the image that Gradescope builds. "
            "Make the zip for that with `grade release --gradescope FILE.zip`."
        )
    return Course(AUTOGRADER / "source").exercises()


def _result(exercise: Exercise, hand_in: HandIn, sandbox: Sandbox) -> Result:
    answer = hand_in.answers.get(exercise.id)
    if answer and answer.submission:
        return grade(Session(sandbox, exercise, answer.submission, False), new_seed())
    file = exercise.manifest.file
    reason = answer.review if answer else f"There is no {file} among the files that could be read."
    return ungraded(exercise, Kind.MISSING, reason, sandbox.kind, f"Submit again, with one {file}.")
