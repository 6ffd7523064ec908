"""`grade release`"""

from pathlib import Path

import click

from grader.cli.options import course_option, exercises_option


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--gradescope",
    "zip_file",
    metavar="FILE.zip",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a Gradescope autograder instead. It holds every suite, the secret ones too.",
)
@exercises_option
@course_option
def command(
    folder: Path | None, zip_file: Path | None, exercise_ids: tuple[str, ...], course_folder: Path | None
) -> None:
    """Write the students' edition of a course to DIR, without solutions or secret checks.

    Run again, it refreshes that edition and leaves other files alone.
    """
    from grader.authoring.edition import write_edition
    from grader.course.course import Course
    from grader.gradescope.package import write_autograder
    from grader.grading.suite import check_suite
    from grader.points import sum_points
    from grader.submission.courses import describe_course, refuse_inside_another_course

    if (folder is None) == (zip_file is None):
        raise click.UsageError("Say what to make: either DIR for the students' edition, or --gradescope FILE.zip.")
    if course_folder is None:
        refuse_inside_another_course()
    course = Course(course_folder)
    click.echo(describe_course(course))
    exercises = [course.exercise(id) for id in dict.fromkeys(exercise_ids or course.ids)]
    for exercise in exercises:
        check_suite(exercise)  # a secret check's test in the wrong file would be handed out
    names = ", ".join(exercise.id for exercise in exercises)
    if zip_file:
        write_autograder(zip_file, exercises)
        click.echo(f"{zip_file} grades {names}. Keep it from students.")
        points = sum_points(one.max_score for one in exercises)
        click.echo(f"Upload it as the autograder, and set the points to {points}.")
    if folder:
        write_edition(folder, course, exercises)
        secret = sum(check.secret for one in exercises for check in one.manifest.checks)
        click.echo(f"{folder} is the students' edition of {names}. Secret checks left out: {secret}.")
        click.echo(f"Students can read all that is in it. They start with `grade init --course {folder}`.")
