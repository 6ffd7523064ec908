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
    from grader.submission.progress import Progress, read_progress, save_progress
    from grader.submission.starters import restore_stub

    exercise = exercise_for(exercise_id, course_folder)
    workspace = required_workspace()
    best = read_progress(workspace, exercise, announce).best
    answer, copy = restore_stub(workspace, exercise)
    save_progress(workspace, exercise, Progress(best=best), announce)
    place = os.path.relpath(answer)
    if exercise.manifest.is_project:
        say(f"The stub's files in {answer if place == '.' else place} are as they were. Files that you added stay.")
    else:
        say(f"{place} is the stub again.")
    say(f"Your work is kept in {os.path.relpath(copy)}." if copy else "There was no work in it to keep.")
