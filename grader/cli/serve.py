"""`grade serve`"""

from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli.options import announce, course_option, sandbox_option
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.result import SandboxKind


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="By default, each workspace has its own.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@sandbox_option
@course_option
def command(port: int | None, no_browser: bool, sandbox: "SandboxKind | None", course_folder: Path | None) -> None:
    """Read, edit and grade in a browser, until Ctrl-C.

    The page is for this machine only. Keep its address to yourself: whoever has it can run code as you.
    """
    if not all(map(find_spec, ["starlette", "uvicorn", "django_ace"])):
        raise UsageError(
            "`grade serve` needs more packages. Install grade again with its `serve` extra: "
            'pip install "SOURCE[serve]", where SOURCE is the wheel or folder that you installed it from.'
        )
    from grader.cli.student import course_for, exercise_around, required_workspace
    from grader.course.course import Course
    from grader.serve.server import serve
    from grader.serve.site import Site
    from grader.submission.courses import course_folder_of

    course = course_for(course_folder)
    course.exercises()  # a broken course is reported here, and not in the page
    workspace = required_workspace()

    def show_address(address: str) -> None:
        announce(f"Serving {workspace.folder} until Ctrl-C. Open this address:")
        click.echo(address)

    site = Site(
        workspace,
        course=lambda: Course(course_folder or course_folder_of(workspace)),
        sandbox=sandbox,
        first_exercise=exercise_around(Path.cwd(), course),
        announce=cache(announce),  # each warning once, as the page asks again and again
    )
    with suppress(KeyboardInterrupt):
        serve(site, port, not no_browser, show_address)
