"""`grade show`"""

from pathlib import Path

import click

from grader.cli.options import course_option, exercise_argument


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str, course_folder: Path | None) -> None:
    """Show an exercise's lesson."""
    from grader.cli.student import course_for
    from grader.course.exercise import LESSON
    from grader.report.prose import Look
    from grader.report.text import harmless

    lesson = harmless(course_for(course_folder).exercise(exercise_id).files[LESSON].decode("utf-8-sig", "replace"))
    look = Look.of_standard_output()
    if look.width:  # a pipe gets the Markdown itself
        from grader.report.lesson import render_lesson

        lesson = render_lesson(lesson, look)
    click.echo(lesson.rstrip())
