"""Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each attempt."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from os.path import commonprefix

from grader.intake.layouts.upload import Layout, Upload, as_named, split_by
from grader.intake.tree import READ_ERRORS, File, Node, clean_name, read_start

_NAME = re.compile(r"(?P<stem>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_MAX_RECEIPT_BYTES = 200_000


def read(nodes: list[Node]) -> Layout:
    matches, strays = split_by(_NAME, nodes)
    people: dict[str, tuple[str, str]] = {}
    originals: dict[tuple[str, str], str] = {}
    for node, match in matches:
        if not match["file"] and isinstance(node, File):
            # A receipt's labels follow the locale, so only its shape is relied on.
            receipt = _receipt(node)
            person = re.match(r"[^:\n]*:[ \t]*(.*) \((.+)\)", receipt)
            if person and match["stem"].endswith(f"_{person[2]}"):
                people[match["stem"]] = person[2], clean_name(person[1].encode())
            files = re.findall(r"^\t[^:\n]*: ([^\r\n]+)", receipt, re.MULTILINE)
            for original, stored in pairwise(clean_name(name.encode()) for name in files):
                originals[match["stem"], stored] = original

    # Both the title and the username may hold underscores.
    titles = {stem.removesuffix(username) for stem, (username, _) in people.items()}
    shared = commonprefix([*titles, *(match["stem"] for _, match in matches)])  # noqa: RUF071 (not paths)
    title_length = shared.rfind("_") + 1
    with_files = {(match["stem"], match["time"]) for _, match in matches if match["file"]}
    uploads = []
    for node, match in matches:
        stem = match["stem"]
        # A receipt alone is kept, as the work may have been typed into it.
        if match["file"] or (stem, match["time"]) not in with_files:
            username, name = people.get(stem, (stem[title_length:] or stem, ""))
            content = as_named(node, match["file"] and originals.get((stem, node.name), match["file"]))
            uploads.append(Upload(username, name, content, {"username": username}, _time(match["time"])))
    return Layout("Blackboard", uploads, strays)


def _receipt(file: File) -> str:
    with suppress(*READ_ERRORS):  # the file names say enough without it
        return read_start(file, _MAX_RECEIPT_BYTES).decode("utf-8-sig", "replace")
    return ""


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None
