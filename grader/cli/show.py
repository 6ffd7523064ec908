"""`grade show`"""

import sys
from pathlib import Path
from typing import cast

import click

from grader.cli.options import course_option, exercise_argument, standard_output


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str, course_folder: Path | None) -> None:
    """Show an exercise's lesson."""
    from grader.cli.student import course_for
    from grader.course.exercise import LESSON
    from grader.report.text import harmless

    lesson = harmless(course_for(course_folder).exercise(exercise_id).files[LESSON].decode("utf-8-sig", "replace"))
    if sys.stdout.isatty():
        _print_formatted(lesson)
    else:
        click.echo(lesson.rstrip())


def _print_formatted(lesson: str) -> None:
    """By default, rich drops text in angle brackets, and cuts off a word that is wider than its table column."""
    from markdown_it import MarkdownIt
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
    markdown.parsed = MarkdownIt("commonmark", {"html": False}).enable("table").parse(lesson)
    standard_output().print(markdown)
