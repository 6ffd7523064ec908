"""`grade reset`"""

import os
from pathlib import Path

import click

from grader.cli.options import announce, course_option, exercise_argument, say


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str | None, course_folder: Path | None) -> None:
    """Restore the stub, and keep a copy of your work.

    Every copy stays in the exercise's .earlier folder. Your other files and your best score stay as they are.
    """
    from grader.cli.student import exercise_for, required_workspace
    from grader.student.reset import reset

    exercise = exercise_for(exercise_id, course_folder)
    answer, copy = reset(required_workspace(), exercise, announce)
    place = os.path.relpath(answer)
    if exercise.manifest.is_project:
        say(f"The stub's files in {answer if place == '.' else place} are as they were. Files that you added stay.")
    else:
        say(f"{place} is the stub again.")
    say(f"Your work is kept in {os.path.relpath(copy)}." if copy else "There was no work in it to keep.")
