"""What the student's commands share: the workspace's course, and its progress."""

from pathlib import Path

from grader.cli.options import announce
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.result import Result
from grader.submission.courses import course_folder_of, other_course_around
from grader.submission.files import Submission
from grader.submission.progress import after_grading, read_progress, save_progress
from grader.submission.search import moved_workspace_near, workspace_near
from grader.submission.workspace import Workspace, is_own_work, own_workspace_around


def course_folder_for(named: Path | None, path: Path | None = None) -> Path | None:
    """The named course, or else the workspace's. Commands that grade other people's code never ask this."""
    if named:
        return named
    workspace = workspace_near(path)
    if workspace is None and course_folder_of(moved_workspace_near(path)):
        raise UsageError(how_to_get_a_workspace(path))  # the bundled course would give other verdicts
    if (folder := course_folder_of(workspace)) is None:
        warn_if_inside_another_course()
    return folder


def warn_if_inside_another_course() -> None:
    if folder := other_course_around():
        announce(f"Using the bundled course, and not the one in {folder}. If you trust that one, add --course.")


def course_for(named: Path | None, path: Path | None = None) -> Course:
    return Course(course_folder_for(named, path))


def required_workspace() -> Workspace:
    workspace = workspace_near()
    if workspace is None:
        raise UsageError(how_to_get_a_workspace())
    return workspace


def how_to_get_a_workspace(path: Path | None = None) -> str:
    if moved := moved_workspace_near(path):
        return (
            f"This looks like a workspace that has moved. If the work in it is yours, run `grade init {moved.folder}`."
        )
    return "There is no workspace of yours here. Go to yours, or make one with `grade init`."


def record_grading(answer: Path, exercise: Exercise, submission: Submission, result: Result) -> None:
    """Only the user's own work is recorded. If that fails, the verdict is still shown, with a warning."""
    from grader.report.text import distinct_failures

    workspace = own_workspace_around(answer)
    if workspace is None or not is_own_work(answer):
        return
    try:
        before = read_progress(workspace, exercise, announce)
    except UsageError as error:
        announce(f"Progress was not saved. {error}")
        return
    findings = [finding for _, finding in distinct_failures(result)]
    save_progress(workspace, exercise, after_grading(before, exercise, submission, result, findings), announce)
