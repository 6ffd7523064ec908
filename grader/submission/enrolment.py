"""The course that a workspace follows.

A course is trusted code, so it is a copy in the user's state folder, made only by `grade init --course`.
"""

import shutil
from pathlib import Path

from grader.course.course import Course
from grader.errors import CourseError
from grader.storage import content_hash, read_tree, write_atomically, write_tree
from grader.submission.workspace import Workspace

_CURRENT = "course"  # names the edition in use, so that an update takes effect in one step
_EDITIONS = "editions"


def enrol(workspace: Workspace, course: Course) -> None:
    files = read_tree(course.exercises_folder)
    for id in course.ids:  # an exercise's folder may be a link, which the walk above does not enter
        files |= {f"{id}/{name}": content for name, content in read_tree(course.exercises_folder / id).items()}
    edition = workspace.state / _EDITIONS / content_hash(files)[:16]
    previous = _edition_of(workspace)
    write_tree(edition / "exercises", files)
    write_atomically(workspace.state / _CURRENT, edition.name.encode())
    # The previous edition stays for a grading that is under way.
    for older in set(edition.parent.iterdir()) - {edition, previous}:
        shutil.rmtree(older, ignore_errors=True)


def course_folder_of(workspace: Workspace | None) -> Path | None:
    """None stands for the bundled course."""
    edition = _edition_of(workspace) if workspace else None
    if workspace and edition and not (edition / "exercises").is_dir():
        raise CourseError(
            f"The copy of this workspace's course is gone from {workspace.state}. "
            f"Run `grade init {workspace.folder} --course COURSE` again."
        )
    return edition


def _edition_of(workspace: Workspace) -> Path | None:
    current = workspace.state / _CURRENT
    return workspace.state / _EDITIONS / current.read_text("ascii", "replace") if current.exists() else None
