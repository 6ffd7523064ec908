"""Brightspace: `<id>-<id> - <name> - <time>`, as a folder or before a file's name."""

import re
from contextlib import suppress
from datetime import datetime

from grader.intake.layouts.upload import Layout, Upload, as_named, split_by
from grader.intake.tree import Node

_NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) - (?:(?P<number>[A-Za-z]{0,3}\d+) - )?(?P<name>.+?) ?- "
    r"(?P<day>[\w.]+ [\w.]+,? \d{4}),? (?P<time>[^-]+?)(?: ?- (?P<file>.+))?"
)


def read(nodes: list[Node]) -> Layout:
    matches, strays = split_by(_NAME, nodes)
    firsts, seconds = ({match[part] for _, match in matches} for part in ("first", "second"))
    # One number is the user and the other the assignment, which all share. Most accounts put the user first.
    user = "second" if len(firsts) == 1 < len(seconds) else "first"
    uploads = [
        Upload(
            match["number"] or match[user],
            match["name"],
            as_named(node, match["file"]),
            {"sis_id": match["number"] or ""},
            _time(match["day"], match["time"]),
        )
        for node, match in matches
    ]
    notes = []
    if len(firsts) == len(seconds) == 1 and not uploads[0].aliases["sis_id"]:
        notes.append(f"With one student to go by, took the first number, {uploads[0].student_id}, as the id.")
    if any(upload.at is None for upload in uploads):
        notes.append("Some dates could not be read, so attempts that differ need review.")
    return Layout("Brightspace", uploads, strays, notes)


def _time(day: str, time: str) -> datetime | None:
    if clock := re.fullmatch(r"(\d{1,2})[_:]?(\d\d)\s?([AP]M)", time, re.IGNORECASE):
        text = f"{re.sub('[.,]', '', day)} {clock[1]}:{clock[2]} {clock[3]}"
        for order in ("%b %d", "%B %d", "%d %b", "%d %B"):
            with suppress(ValueError):
                return datetime.strptime(text, f"{order} %Y %I:%M %p")
    return None
