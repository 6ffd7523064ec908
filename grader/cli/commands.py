"""The `grade` command group, and how each kind of failure is reported."""

import importlib
import sys

import click

from grader import __version__
from grader.cli.options import announce
from grader.errors import GradeError, GraderFailure, UsageError

# Each is a module of this package.
COMMANDS = [
    "init",
    "list",
    "show",
    "quiz",
    "hint",
    "reset",
    "serve",
    "doctor",
    "batch",
    "replay",
    "ci",
    "new",
    "verify",
    "release",
]


class _Commands(click.Group):
    """Any name that is not a command is taken for an exercise."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = importlib.import_module(
            f"grader.cli.{cmd_name if cmd_name in COMMANDS else 'exercise'}"
        ).command
        return command


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[EXERCISE [PATH] | COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="grade")
@click.pass_context
def grade(context: click.Context) -> None:
    """Grade concurrency exercises on a simulated clock.

    `grade ex3` grades your answer to ex3; `grade ex3 --help` shows its options. `grade` alone says what to do next.
    In an exercise's folder, `grade .` grades it, and other commands need no name.

    Exit status: 0 full marks, 1 less, 2 a wrong call or a bad course, 3 the grader could not do its job.
    """
    context.obj = list(COMMANDS)
    if context.invoked_subcommand is None:
        from grader.cli.progress import advise

        advise()


def _missing_dependency(error: Exception) -> str | None:
    """A clone that was installed with `pip install -e` gets new code from `git pull`, but no new dependency."""
    name = error.name if isinstance(error, ModuleNotFoundError) else None
    return name if name and "." not in name and name not in sys.stdlib_module_names else None


def report_failure(error: Exception) -> int:
    """Returns the exit status."""
    if isinstance(error, click.ClickException):
        error.show()
        return UsageError.exit_status
    if isinstance(error, GradeError):
        announce(f"Error: {error}")
        return error.exit_status
    # Before Python 3.13, pathlib raises a RuntimeError for a loop of links.
    if isinstance(error, OSError) or (isinstance(error, RuntimeError) and str(error).startswith("Symlink loop")):
        announce(f"Error: {error}. Check the path, its permissions and the free disk space, then try again.")
    elif module := _missing_dependency(error):
        announce(f"Error: grade needs the module {module}, which is not installed. Install grade again with pip.")
    else:
        import traceback

        details = "".join(traceback.format_exception(error))
        announce(f"{details}Error: this is a fault in grade, not in your code. Please report it.")
    return GraderFailure.exit_status
