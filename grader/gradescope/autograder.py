"""What setup.sh and run_autograder do, as root, in Gradescope's container."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GraderFailure, UsageError
from grader.grading.scenario import new_seed
from grader.grading.session import Session
from grader.grading.verdict import start_grading, ungraded
from grader.intake import HandIn, read_one_student, wanted_for
from grader.kinds import Kind
from grader.points import sum_points
from grader.report.plain import explanation
from grader.report.text import measured_in, one_line, title_of, why_no_points
from grader.result import CheckResult, Result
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
        started = [_start(exercise, hand_in, sandbox) for exercise in exercises]
        results = [finish() for finish in started]
    unread = [f"{id}: {files.review}" for id, files in hand_in.unread.items()]
    notes = list(filter(None, [hand_in.review, *unread, *hand_in.notes]))
    write_atomically(AUTOGRADER / "results" / "results.json", json.dumps(results_json(results, notes)).encode())


def _exercises() -> Sequence[Exercise]:
    if sys.prefix != INSTALLATION:
        raise UsageError(
            "This empties /tmp, so it runs only in the image that Gradescope builds. "
            "Make the zip for that with `grade release --gradescope FILE.zip`."
        )
    return Course(AUTOGRADER / "source").exercises()


def _start(exercise: Exercise, hand_in: HandIn, sandbox: Sandbox) -> Callable[[], Result]:
    answer = hand_in.answers.get(exercise.id)
    if answer and answer.submission:
        return start_grading(Session(sandbox, exercise, answer.submission, False), new_seed())
    file = exercise.manifest.file
    reason = answer.review if answer else f"There is no {file} among the files that could be read."
    return lambda: ungraded(exercise, Kind.MISSING, reason, sandbox.kind, f"Submit again, with one {file}.")


def results_json(results: Sequence[Result], notes: Sequence[str]) -> dict[str, object]:
    """Gradescope has no way to record a score as provisional, so a result from the real clock gives no file at all."""
    if real := [result for result in results if result.clock == "real"]:
        details = (
            one_line(f"{each.exercise}: {each.score:g}/{each.max_score:g}, {each.clock} clock. {' '.join(each.notes)}")
            for each in results
        )
        raise GraderFailure(
            f"This submission needs review: {', '.join(each.exercise for each in real)} had to be timed on the real "
            "clock, where machine load counts and some rules cannot be checked. Ask the student to remove the cause "
            "and submit again, or grade it yourself. These scores are not final:\n" + "\n".join(details)
        )
    lines = list(notes)
    for result in results:
        lines.append(f"{result.exercise} {result.title}: {result.score:g}/{result.max_score:g} ({result.clock} clock)")
        lines += result.notes
    return {
        "score": sum_points(result.score for result in results),
        "output": "\n".join(map(one_line, lines)),
        # The default for `output` renders HTML, and a student's file names appear in it.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [_test(result, check) for result in results for check in result.checks],
    }


def _test(result: Result, check: CheckResult) -> dict[str, object]:
    explanations = (explanation(check, finding) for finding in check.findings)
    paragraphs = [measured_in(check), *explanations, why_no_points(check)]
    return {
        "name": f"{result.exercise}: {title_of(check)}",
        "score": check.points,
        "max_score": check.max_points,
        "status": "passed" if check.passed else "failed",
        "output": "\n\n".join(filter(None, paragraphs)),
    }
