"""Options and output that commands share."""

from pathlib import Path

import click

course_option = click.option(
    "--course",
    "course_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with exercises/, in place of the usual course. Its suites run on this machine.",
)
sandbox_option = click.option(
    "--sandbox",
    type=click.Choice(["docker", "local"], case_sensitive=False),
    help="Where the code runs. `local` does not confine it.",
)
exercises_option = click.option(
    "--exercise", "exercise_ids", multiple=True, metavar="exN", help="Only this exercise. May be repeated."
)
exercise_argument = click.argument("exercise_id", metavar="EXERCISE")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")


def announce(message: str) -> None:
    """Standard output is kept for the result."""
    from grader.report.text import harmless

    click.echo(harmless(message), err=True)


def say(text: str = "", indent: str = "", colour: str | None = None, bold: bool = False) -> None:
    """One paragraph on standard output, wrapped for a terminal. Later lines hang below the indent."""
    from grader.report.prose import Look, paragraph

    look = Look.of_standard_output()
    click.echo(paragraph(text, look, indent, colour, bold))


def print_json(value: object) -> None:
    import json

    import msgspec

    # ASCII, so that it survives any console and carries no control character.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))
