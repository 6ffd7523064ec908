"""What every layout is read into."""

import re
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.intake.tree import Folder, Node


class Upload(Struct, frozen=True):
    """A file or folder of one student. Those with the same time make one attempt."""

    student_id: str
    name: str
    content: Node | None
    aliases: dict[str, str] = {}
    at: datetime | None = None
    late: bool | None = None
    review: str = ""
    attachment: str = ""  # Canvas's id for the file
    shared_as: str = ""  # the same for each member of a Gradescope group


class Layout(Struct, frozen=True):
    name: str
    uploads: list[Upload]
    strays: list[Node]  # what belongs to no student
    notes: list[str] = []


def as_named(node: Node, own_name: str | None) -> Node:
    """Undo the LMS's naming. A folder that the LMS made has no name of the student's, and adds no level."""
    return replace(node, name=own_name or ("" if isinstance(node, Folder) else node.name))


def split_by(pattern: re.Pattern[str], nodes: list[Node]) -> tuple[list[tuple[Node, re.Match[str]]], list[Node]]:
    """The nodes whose names fit, each with its match, and the rest, escaping paths among them."""
    tried = [(node, None if "/" in node.name else pattern.fullmatch(node.name)) for node in nodes]
    return [(node, match) for node, match in tried if match], [node for node, match in tried if not match]
