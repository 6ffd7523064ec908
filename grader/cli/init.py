"""`grade init`"""

from pathlib import Path

import click

from grader.cli.options import course_option


@click.command()
@click.argument("folder", metavar="[DIR]", default="work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--ci", "service", type=click.Choice(["github", "gitlab"]), help="Add a workflow for pull requests.")
@click.option("--grader", "source", metavar="SOURCE", help="Where that workflow gets grade: OWNER/REPO@REF, or a URL.")
@course_option
def command(folder: Path, service: str | None, source: str | None, course_folder: Path | None) -> None:
    """Make a workspace, or add what one lacks. Work is never overwritten.

    What lies in it then counts as your own work, which may run without Docker.
    """
    from grader.ci.workflow import add_workflow
    from grader.course.course import Course
    from grader.course.exercise import LESSON
    from grader.submission import workspace

    if source and not service:
        raise click.UsageError("--grader is for a workflow. Add --ci github or --ci gitlab.")
    exercises = Course(course_folder).exercises()
    if service:
        click.echo(f"{add_workflow(folder, service, source)} grades pull requests. Commit it with your work.")
    added = workspace.add_starter_files(folder, exercises)
    workspace.claim(folder)
    first = exercises[0]
    click.echo(f"{folder} is your workspace: {len(added)} files added, none overwritten.")
    click.echo(f"In it, read {first.id}/{LESSON}, edit {first.id}/{first.manifest.file} and run `grade {first.id}`.")
