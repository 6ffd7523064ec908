"""A course's Markdown on standard output."""

import sys
from typing import cast

import click

from grader.cli.options import standard_output
from grader.report.text import harmless
from grader.student.lesson import lesson_parser


def print_markdown(text: str) -> None:
    """A pipe gets it as it is written."""
    if sys.stdout.isatty():
        _print_formatted(harmless(text))
    else:
        click.echo(harmless(text).rstrip())


def _print_formatted(text: str) -> None:
    """By default, rich cuts off a word that is wider than its table column."""
    from rich.console import Console, ConsoleOptions, RenderResult
    from rich.markdown import Markdown, TableElement
    from rich.table import Table

    class FoldedTable(TableElement):
        def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
            for table in super().__rich_console__(console, options):
                for column in cast(Table, table).columns:
                    column.overflow = "fold"
                yield table

    class Lesson(Markdown):
        elements = Markdown.elements | {"table_open": FoldedTable}

    markdown = Lesson("", code_theme="ansi_dark", hyperlinks=False)
    markdown.parsed = lesson_parser().parse(text)
    standard_output().print(markdown)
