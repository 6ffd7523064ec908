"""Opening a download and recognising its layout."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec.structs import replace

from grader.errors import UsageError
from grader.file_names import is_archive, is_zip
from grader.intake.attempts import hand_in_from
from grader.intake.layouts import find_layout
from grader.intake.layouts.upload import Layout, Upload
from grader.intake.records import HandIn, Wanted, normal_id
from grader.intake.tree import READ_ERRORS, File, Folder, Forbidden, Node, Refused, disk_node, reading, zip_nodes
from grader.intake.unpack import Unpacker


class Download:
    """Gives one hand-in at a time, in order of student id, reading a student's files only then."""

    def __init__(self, layout: Layout, wanted: Sequence[Wanted]) -> None:
        self.layout = layout.name
        self.notes = layout.notes
        self._wanted = wanted
        self._uploads: dict[str, list[Upload]] = {}
        for upload in layout.uploads:
            self._uploads.setdefault(normal_id(upload.student_id), []).append(upload)

    def __iter__(self) -> Iterator[HandIn]:
        return (hand_in_from(student, self._uploads[student], self._wanted) for student in sorted(self._uploads))


@contextmanager
def read_download(source: Path, wanted: Sequence[Wanted]) -> Iterator[Download]:
    root = _root(source)
    with ExitStack() as stack:
        try:
            if isinstance(root, Folder):
                with reading("the folder"):
                    nodes = root.children()
            elif isinstance(root, File) and is_archive(root.name) and not is_zip(root.name):
                nodes = Unpacker().inside(root, root.name)
            else:
                nodes = zip_nodes(_open_zip(source, stack))
            layout = find_layout(root.name, nodes, wanted)
        except Refused as error:
            raise UsageError(f"Cannot use {source}: {error}. See docs/downloads.md for the layouts.") from None
        yield Download(layout, wanted)


def read_one_student(source: Path, student_id: str, wanted: Sequence[Wanted]) -> HandIn:
    root = _root(source)
    content = replace(root, name="" if isinstance(root, Folder) else root.name)
    return hand_in_from(normal_id(student_id), [Upload(student_id, student_id, content)], wanted)


def _root(source: Path) -> Node:
    try:
        root = disk_node(str(source.resolve()))  # the one link that is followed: the instructor typed it
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise UsageError(f"Cannot read {source}: {cause}. Give the path of a zip or a folder.") from None
    if isinstance(root, Forbidden):
        raise UsageError(f"{source} {root.reason}. Give the path of a zip or a folder.")
    return root


def _open_zip(source: Path, stack: ExitStack) -> zipfile.ZipFile:
    try:
        return stack.enter_context(zipfile.ZipFile(source))
    except READ_ERRORS as error:
        raise UsageError(
            f"Cannot read {source} as a zip: {error}. Download it again, or unpack it and give the folder. "
            "For one student's file, add --student ID."
        ) from None
