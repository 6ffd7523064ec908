"""`grade release`"""

from pathlib import Path

import click

from grader.cli.options import course_option, exercises_option


@click.command()
@click.option(
    "--gradescope",
    "zip_file",
    metavar="FILE.zip",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a Gradescope autograder. It holds the hidden suites.",
)
@exercises_option
@course_option
def command(zip_file: Path | None, exercise_ids: tuple[str, ...], course_folder: Path | None) -> None:
    """Package the course."""
    from grader.course.course import Course
    from grader.gradescope.package import write_autograder

    if zip_file is None:
        raise click.UsageError("Say what to make: --gradescope FILE.zip.")
    course = Course(course_folder)
    exercises = [course.exercise(id) for id in dict.fromkeys(exercise_ids or course.ids)]
    write_autograder(zip_file, exercises)
    click.echo(f"{zip_file} grades {', '.join(exercise.id for exercise in exercises)}. Keep it from students.")
    click.echo(f"Upload it as the autograder, and set the points to {sum(one.max_score for one in exercises)}.")
