"""`grade list`"""

from pathlib import Path

import click

from grader.cli.options import course_option


@click.command()
@course_option
def command(course_folder: Path | None) -> None:
    """Show the exercises."""
    from grader.course.course import Course

    rows = [
        (e.id, e.manifest.file, f"{e.max_score} points", e.manifest.title) for e in Course(course_folder).exercises()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
