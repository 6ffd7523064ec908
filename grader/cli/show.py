"""`grade show`"""

from pathlib import Path

import click

from grader.cli.options import course_option, exercise_argument


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str | None, course_folder: Path | None) -> None:
    """Show an exercise's lesson."""
    from grader.cli.markdown import print_markdown
    from grader.cli.student import exercise_for
    from grader.student.lesson import lesson_of

    print_markdown(lesson_of(exercise_for(exercise_id, course_folder)))
