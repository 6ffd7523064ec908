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
@click.option("--from", "original", metavar="EXERCISE", help="Start from a copy of this bundled exercise, such as ex3.")
@click.pass_obj
def command(commands: list[str], name: str, course_folder: Path, original: str | None) -> None:
    """Start an exercise of your own, from a small one that works."""
    from grader.authoring.scaffold import add_exercise, from_exercise, from_template
    from grader.course.course import Course

    draft = from_template(name) if original is None else from_exercise(name, Course(), original)
    for path in add_exercise(course_folder, name, commands, draft):
        click.echo(path)
    if not draft.solutions:
        click.echo(
            f"This installation has no solutions to {original}. Copy solutions/{original}/ of grade's repository "
            f"to {course_folder / 'solutions' / name}, or write your own there: `grade verify` needs them."
        )
    click.echo(f"Edit these, and after each change run: grade verify {name} --course {course_folder}")
