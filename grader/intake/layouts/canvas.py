"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re

from grader.intake.layouts.upload import Layout, Upload, as_named, split_by
from grader.intake.tree import Node

# Read from the left, since the student's own file name may hold digits and underscores too.
_NAME = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z0-9]{5})|(?P<name>[^\s.-]*?)_(?P<late>(?i:late)_)?(?P<id>\d+))"
    r"_(?:\d+_|(?=(?:text|link)\.html$))(?P<file>.+)"
)


def read(nodes: list[Node]) -> Layout:
    matches, strays = split_by(_NAME, nodes)
    uploads = [
        Upload(
            match["id"] or match["anon"],
            match["name"] or "",
            as_named(node, match["file"]),
            {"canvas_id": match["id"] or ""},
            late=bool(match["late"] or match["late_anon"]),
        )
        for node, match in matches
    ]
    # In `alpha_2031_03_lab.py` the number is a year that the whole class shares.
    if 2 * len({upload.student_id for upload in uploads}) <= len({upload.name for upload in uploads}):
        return Layout("Canvas", [], nodes)
    return Layout("Canvas", uploads, strays)
