"""A submission as numbered lines, with the mistakes marked and a bound on how much is shown."""

import codecs
from collections.abc import Collection, Sequence
from typing import NamedTuple

from grader.kinds import heading_of
from grader.result import Finding
from grader.submission.files import Submission

MAX_LINES = 1000  # of all files together; marked lines and those around them come on top
MAX_LINE_BYTES = 400
LINES_AROUND = 3
_ROLES = {"caller": "reached through this call", "meanwhile": "another thread was here"}


class Marker(NamedTuple):
    mistake: int  # counted from 1
    role: str  # "blamed", "caller" or "meanwhile"
    text: str


class Line(NamedTuple):
    number: int
    code: str
    markers: Sequence[Marker]
    left_out_before: int


class Listing(NamedTuple):
    file: str
    lines: list[Line]
    left_out_after: int


def listings(
    submission: Submission, findings: Sequence[Finding], commented: Collection[tuple[str, int]]
) -> list[Listing]:
    """`commented` are the files and lines that staff wrote about. They are always shown."""
    markers = markers_in(findings)
    for file, line in commented:
        markers.setdefault(file, {}).setdefault(line, [])
    room, found = MAX_LINES, []
    helpers = {file: source for file, source in submission.code.items() if source.strip() or file in markers}
    for file, source in ({submission.name: submission.source} | helpers).items():
        found.append(_listing(file, source, markers.get(file, {}), room))
        room = max(0, room - len(found[-1].lines))
    return found


def markers_in(findings: Sequence[Finding]) -> dict[str, dict[int, list[Marker]]]:
    """By file and line."""
    by_file: dict[str, dict[int, list[Marker]]] = {}
    for mistake, finding in enumerate(findings, 1):
        roles = {(source.file, source.line): "meanwhile" for source in finding.other_threads}
        roles |= {(source.file, source.line): "caller" for source in finding.stack}
        if finding.line is not None:
            roles[finding.file, finding.line] = "blamed"
        for (file, line), role in roles.items():
            text = _ROLES.get(role) or heading_of(finding.kind)
            by_file.setdefault(file, {}).setdefault(line, []).append(Marker(mistake, role, text))
    return by_file


def _listing(file: str, source: bytes, markers: dict[int, list[Marker]], room: int) -> Listing:
    # Bytes break only where Python does; text would also break at a form feed or U+2028.
    raw = source.removeprefix(codecs.BOM_UTF8).splitlines()
    near = {line + step for line in markers for step in range(-LINES_AROUND, LINES_AROUND + 1)}
    wanted = {*range(1, min(room, len(raw)) + 1), *(line for line in near if 1 <= line <= len(raw))}
    lines, previous = [], 0
    for number in sorted(wanted):
        lines.append(Line(number, _decoded(raw[number - 1]), markers.get(number, ()), number - previous - 1))
        previous = number
    return Listing(file, lines, len(raw) - previous)


def _decoded(line: bytes) -> str:
    code = line[:MAX_LINE_BYTES].decode(errors="backslashreplace")
    rest = len(line) - MAX_LINE_BYTES
    return f"{code} … ({rest:,} more bytes)" if rest > 0 else code
