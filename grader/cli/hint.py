"""`grade hint`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option, exercise_argument, say


@click.command()
@exercise_argument
@course_option
def command(exercise_id: str, course_folder: Path | None) -> None:
    """Get one more hint.

    The first is for what the last grading found. They start over when a grading finds something else.
    """
    from msgspec.structs import replace

    from grader.cli.student import course_for, required_workspace
    from grader.report.text import one_line
    from grader.submission.progress import Status, read_progress, save_progress, status_of

    exercise = course_for(course_folder).exercise(exercise_id)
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

    finding = progress.last.findings[0]
    hints = list(dict.fromkeys(filter(None, [finding.hint, *exercise.manifest.further_hints])))
    seen = max(0, progress.hints_seen)
    if seen == 0:
        say(one_line(finding.message), bold=True)
    if seen >= len(hints):
        say(f"There are no more hints. `grade show {exercise.id}` has the lesson.")
        for number, hint in enumerate(hints, 1):
            say(hint, f"{number}. ")
        return
    say(f"Hint {seen + 1} of {len(hints)}", colour="yellow")
    say(hints[seen])
    if seen + 1 < len(hints):
        say(f"Try that first. `grade hint {exercise.id}` gives the next.")
    save_progress(workspace, exercise, replace(progress, hints_seen=seen + 1), announce)
