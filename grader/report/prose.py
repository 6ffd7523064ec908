"""Wrapped and coloured text without rich, which takes too long to load for commands that only print."""

import os
import shutil
import sys
import textwrap
from typing import NamedTuple

import click

from grader.report.text import harmless

WIDEST = 100
_NARROWEST = 12


class Look(NamedTuple):
    width: int | None  # a pipe has none
    coloured: bool

    @classmethod
    def of_standard_output(cls) -> "Look":
        if not sys.stdout.isatty():
            return cls(None, False)
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        return cls(min(shutil.get_terminal_size().columns, WIDEST), not plain)

    def paint(self, text: str, colour: str | None = None, bold: bool = False) -> str:
        return click.style(text, fg=colour, bold=bold or None) if self.coloured and (colour or bold) else text

    def room(self, taken: int) -> int:
        return max(_NARROWEST, self.width - taken) if self.width else sys.maxsize


def paragraph(text: str, look: Look, indent: str = "", colour: str | None = None, bold: bool = False) -> str:
    """Line breaks in the text stay, and a path or an option is never split."""
    lines = [
        look.paint(line, colour, bold)
        for given in harmless(text).rstrip().split("\n")
        for line in textwrap.wrap(given, look.room(len(indent)), break_long_words=False, break_on_hyphens=False) or [""]
    ]
    return indent + ("\n" + " " * len(indent)).join(lines)
