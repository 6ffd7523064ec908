"""Moodle: `<name>_<participant id>_assignsubmission_<plugin>`, as a folder or before a file's name."""

import re

from grader.intake.layouts.upload import Layout, Upload, as_named, split_by
from grader.intake.tree import Node

# The default team has no id.
_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")


def read(nodes: list[Node]) -> Layout:
    matches, strays = split_by(_NAME, nodes)
    uploads = [
        Upload(
            match["id"] or match["name"] or node.name,
            match["name"],
            as_named(node, match["file"]),
            {"moodle_participant": match["id"] or ""},
        )
        for node, match in matches
    ]
    return Layout("Moodle", uploads, strays)
