"""A job's log. CI services take commands from it, so a student's text must not look like one."""

import json
import re

import msgspec
from rich.console import Console

from grader.ci.conclusion import Conclusion
from grader.report.terminal import print_report
from grader.report.text import MAX_WIDTH, harmless


def without_commands(text: str) -> str:
    """GitHub obeys `::name::` at the start of a line and `##[name]` anywhere. Others obey `##service[name]`."""
    return re.sub(r"(?m)^\s*:(?=:)|##(?=\w*\[)", r"\g<0> ", text)


def inert(text: str) -> str:
    """For text outside `stop-commands`. ASCII, since a runner's comparison may skip invisible characters."""
    return without_commands(harmless(text).encode("ascii", "backslashreplace").decode())


def report_text(conclusion: Conclusion) -> str:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = MAX_WIDTH
    with console.capture() as captured:
        for result in conclusion.results:
            print_report(result, console)
            console.print()
    return without_commands(captured.get() + conclusion.headline)


def report_json(conclusion: Conclusion) -> str:
    """No line of JSON starts with a colon, and `#` occurs only in strings, where it may be escaped."""
    return json.dumps(msgspec.to_builtins(conclusion), indent=2).replace("##", r"#\u0023")
