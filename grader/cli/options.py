"""Options and output that commands share."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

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
exercise_argument = click.argument("exercise_id", metavar="[EXERCISE]", required=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")


def announce(message: str) -> None:
    """Standard output is kept for the result."""
    from grader.report.text import harmless

    click.echo(harmless(message), err=True)


def say(text: str = "", indent: str = "", colour: str | None = None, bold: bool = False) -> None:
    """One paragraph on standard output, wrapped for a terminal. Later lines hang below the indent."""
    from rich.style import Style
    from rich.text import Text

    from grader.report.text import harmless

    console, hanging = standard_output(), " " * len(indent)
    for given in harmless(text).rstrip().split("\n"):
        room = max(1, console.width - len(indent))
        # textwrap, unlike rich, can leave a long path or option in one piece.
        for line in textwrap.wrap(given, room, break_long_words=False, break_on_hyphens=False) or [""]:
            console.print(Text.assemble(indent, (line, Style(color=colour, bold=bold))), soft_wrap=True)
            indent = hanging


def standard_output() -> "Console":
    """Lines in a pipe are not wrapped."""
    from rich.console import Console

    from grader.report.text import MAX_WIDTH

    console = Console()
    console.width = min(console.width, MAX_WIDTH) if console.is_terminal else 10_000
    return console


def print_json(value: object) -> None:
    import json

    import msgspec

    # ASCII, so that it survives any console and carries no control character.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))
