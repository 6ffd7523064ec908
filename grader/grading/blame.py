"""Markers for an assertion's message. Each becomes " at file.py:9", and the finding points at that line."""

import json
import re

from grader.grading.reports import read_origin
from grader.inside.protocol.reports import Place

MARKER = re.compile(r"\{at(?::(\w+)(?::([^{}]*))?)?\}")  # with the kind of place, and its detail


def marker_for(stack: list[Place]) -> str:
    return f"{{at:stack:{json.dumps(['Origin', '', stack]).encode().hex()}}}"


def stack_in(detail: str) -> list[Place]:
    return read_origin(bytes.fromhex(detail).decode(errors="replace")).stack


class Lines:
    """A run's `at`."""

    returned = "{at:returned}"
    raised = "{at:raised}"
    caught = "{at:caught}"
    started = "{at:started}"
    limited = "{at:limited}"
    queue = "{at:queue}"

    def stack(self, stack: list[Place]) -> str:
        return marker_for(stack)

    def waiting(self, start: float, end: float) -> str:
        return f"{{at:waiting:{start}:{end}}}"
