"""`grade new`"""

from pathlib import Path

import click

from grader.cli.options import announce
from grader.errors import UsageError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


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
@click.option("--tests", type=_FILE, help="Start from this pytest or unittest file, with --stub and --reference.")
@click.option("--stub", type=_FILE, help="The file that students start from.")
@click.option("--reference", type=_FILE, help="An answer that passes the tests.")
@click.pass_obj
def command(
    commands: list[str],
    name: str,
    course_folder: Path,
    original: str | None,
    tests: Path | None,
    stub: Path | None,
    reference: Path | None,
) -> None:
    """Start an exercise of your own, from a small one that works or from tests that you have."""
    from grader.authoring.scaffold import add_exercise, check_name, from_exercise, from_template
    from grader.course.course import Course

    check_name(course_folder, name, commands)
    if tests and stub and reference and not original:
        from grader.authoring.from_tests import from_tests

        draft = from_tests(name, tests, stub, reference, announce)
    elif tests or stub or reference:
        raise UsageError("--tests, --stub and --reference go together, and without --from. Give all three.")
    else:
        draft = from_template(name) if original is None else from_exercise(name, Course(), original)
    for path in add_exercise(course_folder, name, draft):
        click.echo(path)
    if not draft.solutions:
        click.echo(
            f"This installation has no solutions to {original}. Copy solutions/{original}/ of grade's repository "
            f"to {course_folder / 'solutions' / name}, or write your own there: `grade verify` needs them."
        )
    click.echo(f"Edit these, and after each change run: grade verify {name} --course {course_folder}")
