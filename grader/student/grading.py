"""Choosing a check to run by itself, and recording a grading as progress."""

from pathlib import Path

from grader.course.exercise import Exercise
from grader.course.manifest import Check
from grader.errors import UsageError
from grader.report.text import distinct_failures
from grader.result import Result
from grader.submission.files import Submission
from grader.submission.progress import after_grading, read_progress, save_progress
from grader.submission.workspace import Workspace, is_own_work, own_workspace_around
from grader.suggestions import did_you_mean
from grader.wording import Announce

MAX_IDS_LISTED = 12


def check_named(exercise: Exercise, id: str) -> Check:
    """By its id, or by pytest's name for its test."""
    checks = {check.id: check for check in exercise.manifest.checks}
    if id not in checks:
        if named := [check for check in checks.values() if check.test_name == id]:
            return named[0]
        others = f", and {len(checks) - MAX_IDS_LISTED} more" if len(checks) > MAX_IDS_LISTED else ""
        raise UsageError(
            f"{exercise.id} has no check {id}.{did_you_mean(id, checks)} "
            f"Its checks are {', '.join(list(checks)[:MAX_IDS_LISTED])}{others}."
        )
    return checks[id]


def record_grading(
    answer: Path, exercise: Exercise, submission: Submission, result: Result, announce: Announce
) -> Workspace | None:
    """Only a grading of every check, on the user's own work, is progress. Returns the workspace if it was one."""
    workspace = own_workspace_around(answer)
    if workspace is None or not is_own_work(answer) or len(result.checks) < len(exercise.manifest.checks):
        return None
    try:
        before = read_progress(workspace, exercise, announce)
    except UsageError as error:  # the verdict is still shown
        announce(f"Progress was not saved. {error}")
        return None
    findings = [finding for _, finding in distinct_failures(result)]
    save_progress(workspace, exercise, after_grading(before, exercise, submission, result, findings), announce)
    return workspace
