"""Which course applies: the one that a workspace follows, and one that a command is run inside.

A course is trusted code, so none is ever used because it lies nearby. A workspace follows a copy in the user's state
folder, which only `grade init --course` makes.
"""

import shutil
from pathlib import Path

from grader.course.course import Course
from grader.course.exercise import MANIFEST
from grader.errors import CourseError, UsageError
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


def is_bundled(course: Course) -> bool:
    return course.folder == Course().folder


def describe_course(course: Course) -> str:
    return "Course: the one bundled with grade." if is_bundled(course) else f"Course: {course.folder}."


def other_course_around(*paths: Path) -> Path | None:
    """A course that holds the current folder or one of the paths, and that differs from the bundled one."""
    for path in map(Path.resolve, (Path.cwd(), *paths)):
        folder = next((each for each in (path, *path.parents) if any(each.glob(f"exercises/*/{MANIFEST}"))), None)
        if folder and not _is_copy_of_bundled(Course(folder)):
            return folder
    return None


def refuse_inside_another_course(*paths: Path) -> None:
    """For a staff command that would use the bundled course because --course was left out."""
    if folder := other_course_around(*paths):
        raise UsageError(
            f"{folder} is a course, but without --course the bundled one would be used. If that course is yours, "
            f"add `--course {folder}`. For the bundled one, add `--course {Course().folder}`."
        )


def _is_copy_of_bundled(course: Course) -> bool:
    bundled = Course()
    try:
        return is_bundled(course) or all(
            id in bundled.ids and course.exercise(id).digest == bundled.exercise(id).digest for id in course.ids
        )
    except (CourseError, OSError):
        return False


def _edition_of(workspace: Workspace) -> Path | None:
    current = workspace.state / _CURRENT
    return workspace.state / _EDITIONS / current.read_text("ascii", "replace") if current.exists() else None
