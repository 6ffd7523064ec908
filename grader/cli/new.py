"""`grade new`"""

from pathlib import Path

import click


@click.command()
@click.argument("name")
@click.option(
    "--course",
    "course_folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The course to add it to, which is made if need be.",
)
@click.pass_obj
def command(commands: list[str], name: str, course_folder: Path) -> None:
    """Start an exercise of your own, from a small one that works."""
    from grader.authoring.scaffold import add_exercise

    for path in add_exercise(course_folder, name, commands):
        click.echo(path)
    click.echo(f"Edit these, and after each change run: grade verify {name} --course {course_folder}")
