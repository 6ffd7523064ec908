"""No LMS: one folder, git clone, zip or file for each student, named after them."""

import re
from collections.abc import Sequence
from contextlib import suppress

from grader.file_names import is_archive, is_document
from grader.intake.layouts.upload import Layout, Upload, as_named
from grader.intake.names import is_copy_of, may_hold_code
from grader.intake.records import Wanted
from grader.intake.tree import READ_ERRORS, File, Folder, Forbidden, Node

_EXTENSION = re.compile(r"(?i)(?:\.py|\.tar(?: ?\(\d+\)|-\d+)?)?\.\w+$")


def read(folder_name: str, nodes: list[Node], wanted: Sequence[Wanted]) -> Layout:
    # GitHub Classroom clones `<assignment>-<login>` into `<assignment>-submissions`.
    assignment = folder_name.removesuffix("submissions")
    uploads, strays = [], []
    for node in nodes:
        document = isinstance(node, File) and is_document(node.name)
        if _has_exercise_name(node, wanted) or not (may_be_work(node) or document):
            strays.append(node)
            continue
        student = node.name if isinstance(node, Folder) else _student_in(node.name, wanted)
        from_classroom = assignment.endswith("-") and student.startswith(assignment)
        aliases = {"username": student.removeprefix(assignment)} if from_classroom else {}
        uploads.append(Upload(student, student, as_named(node, None), aliases))
    clones = any(_is_clone(node) for node in nodes)
    return Layout("Git clones" if clones else "One per student", uploads, strays)


def may_be_work(node: Node) -> bool:
    if isinstance(node, Forbidden) and node.escapes:
        return False
    return not isinstance(node, File) or may_hold_code(node.name)


def is_hidden_work(node: Node) -> bool:
    """A folder that is passed over for its name, though it has code."""
    if isinstance(node, Folder) and re.match(r"\.[^.]", node.name):
        with suppress(*READ_ERRORS):
            return any(may_hold_code(child.name) for child in node.children())
    return False


def is_one_students_work(nodes: list[Node], wanted: Sequence[Wanted]) -> bool:
    """Whether these are the files of a workspace, and not of a class."""
    if any(_is_workspace_folder(node, wanted) for node in nodes):
        return True
    # An instructor may keep the stub beside the students' folders.
    containers = sum(isinstance(node, Folder) or is_archive(node.name) for node in nodes)
    return containers < 2 and any(_has_exercise_name(node, wanted) for node in nodes)


def marks_of_a_workspace(nodes: list[Node], wanted: Sequence[Wanted]) -> list[str]:
    return [node.name for node in nodes if _is_workspace_folder(node, wanted) or _has_exercise_name(node, wanted)]


def _is_workspace_folder(node: Node, wanted: Sequence[Wanted]) -> bool:
    names = {"exercises", "work", *(one.exercise for one in wanted)}
    names.update(folder.rstrip("/") for one in wanted if one.project for folder in one.project.folders)
    return isinstance(node, Folder) and node.name in names


def _has_exercise_name(node: Node, wanted: Sequence[Wanted]) -> bool:
    return any(is_copy_of(node.name, exercise.file) for exercise in wanted)


def _student_in(file_name: str, wanted: Sequence[Wanted]) -> str:
    """The name less its extension, and less the exercise in a name such as `alpha_fetcher.py`."""
    stem = _EXTENSION.sub("", file_name) if _has_extension(file_name) else file_name
    endings = (re.escape(end) for one in wanted for end in one.names)
    return re.sub(rf"(?i)[ _-]+(?:{'|'.join(endings)})$", "", stem) or file_name


def _has_extension(name: str) -> bool:
    return may_hold_code(name) or is_document(name)


def _is_clone(node: Node) -> bool:
    with suppress(*READ_ERRORS):  # reported when that student's turn comes
        return isinstance(node, Folder) and any(child.name == ".git" for child in node.children())
    return False
