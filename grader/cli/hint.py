"""`grade hint`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option, exercise_argument, say


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str | None, course_folder: Path | None) -> None:
    """Get one more hint.

    The first is for what the last grading found. They start over when a grading finds something else.
    """
    from grader.cli.student import exercise_for, required_workspace
    from grader.report.text import one_line
    from grader.student.hints import hints_for, reveal_hint
    from grader.submission.progress import Status, read_progress, status_of

    exercise = exercise_for(exercise_id, course_folder)
    workspace = required_workspace()
    progress = read_progress(workspace, exercise, announce)
    if progress.last is None:
        say(f"Hints start from what a grading finds. Run `grade {exercise.id}` first; the untouched stub will do.")
        return
    if status_of(workspace, exercise, progress) in (Status.EDITED, Status.EXERCISE_CHANGED):
        say(f"The last grading is out of date; `grade {exercise.id}` renews it.", colour="yellow")
    if not progress.last.findings:
        say(f"The last grading of {exercise.id} found nothing to fix: {progress.last.score}.")
        return

    hints = hints_for(exercise, progress)
    if not hints.seen:
        say(one_line(progress.last.findings[0].message), bold=True)
    if not hints.left:
        say(f"There are no more hints. `grade show {exercise.id}` has the lesson.")
        for number, hint in enumerate(hints.texts, 1):
            say(hint, f"{number}. ")
        return
    hints = reveal_hint(workspace, exercise, progress, announce)
    say(f"Hint {hints.seen} of {len(hints.texts)}", colour="yellow")
    say(hints.texts[hints.seen - 1])
    if hints.left:
        say(f"Try that first. `grade hint {exercise.id}` gives the next.")
