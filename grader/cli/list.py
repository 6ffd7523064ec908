"""`grade list`"""

from pathlib import Path

import click

from grader.cli.options import course_option


@click.command()
@course_option
def command(course_folder: Path | None) -> None:
    """Show the exercises, and your progress."""
    from grader.cli.progress import list_exercises

    list_exercises(course_folder)
