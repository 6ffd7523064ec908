"""`grade init`"""

from pathlib import Path

import click

from grader.cli.options import course_option


@click.command()
@click.argument("folder", metavar="[DIR]", default="work", type=click.Path(file_okay=False, path_type=Path))
@course_option
def command(folder: Path, course_folder: Path | None) -> None:
    """Make a workspace, or add what one lacks. Work is never overwritten.

    What lies in it then counts as your own work, which may run without Docker.
    """
    from grader.course.course import Course
    from grader.course.exercise import LESSON
    from grader.submission import workspace

    exercises = Course(course_folder).exercises()
    added = workspace.add_starter_files(folder, exercises)
    workspace.claim(folder)
    first = exercises[0]
    click.echo(f"{folder} is your workspace: {len(added)} files added, none overwritten.")
    click.echo(f"In it, read {first.id}/{LESSON}, edit {first.id}/{first.manifest.file} and run `grade {first.id}`.")
