"""What the student's commands share: the workspace, its course, and the exercise of the current folder."""

import os
from pathlib import Path

from grader.cli.options import announce
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import UsageError
from grader.submission.courses import course_folder_of, other_course_around
from grader.submission.search import moved_workspace_near, unclaimed_workspace, workspace_near
from grader.submission.workspace import Workspace, enclosing_workspace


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


def exercise_for(id: str | None, course_folder: Path | None) -> Exercise:
    """The named exercise, or else the current folder's."""
    course = course_for(course_folder)
    if id is None or (id not in course.ids and os.path.isdir(id)):
        id = exercise_around(Path(id or "."), course) or id
    if id is None or id == ".":
        raise not_an_exercises_folder(course)
    return course.exercise(id)


def not_an_exercises_folder(course: Course) -> UsageError:
    return UsageError(f"You are not in an exercise's folder. Go to one, or name the exercise, such as {course.ids[0]}.")


def exercise_around(folder: Path, course: Course) -> str | None:
    """In a workspace, it is the folder at the top that counts. Elsewhere, it is the nearest with an exercise's name."""
    folder = Path(os.path.abspath(folder))
    workspace = enclosing_workspace(folder)
    names = folder.relative_to(workspace).parts if workspace else folder.parts[::-1]
    return next((name for name in names if name in course.ids), None)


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
    if folder := unclaimed_workspace():
        return f"This workspace is new here. If the work in it is yours, run `grade init {os.path.relpath(folder)}`."
    return "There is no workspace of yours here. Go to yours, or make one with `grade init`."
