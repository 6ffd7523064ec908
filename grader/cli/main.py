"""`grade`: finds the command, and turns each kind of failure into its exit status."""

import gc
import importlib
import io
import sys
from typing import NoReturn

import click

from grader import __version__
from grader.cli.options import announce
from grader.errors import GradeError, GraderFailure

# Each is a module of this package.
COMMANDS = [
    "init",
    "list",
    "show",
    "quiz",
    "hint",
    "reset",
    "doctor",
    "batch",
    "replay",
    "ci",
    "new",
    "verify",
    "release",
]
INTERRUPTED = 130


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

    Exit status: 0 full marks, 1 less, 2 a wrong call or a bad course, 3 the grader could not do its job.
    """
    context.obj = list(COMMANDS)
    if context.invoked_subcommand is None:
        from grader.cli.standing import advise

        advise()


def main() -> NoReturn:
    gc.set_threshold(100_000)  # most of a short run is imports, which make no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = _run()
    gc.freeze()  # spares the collection at exit
    sys.exit(status)


def _run() -> int:
    """Status 1 means a lower score, so no failure may end as Python and click would end it."""
    try:
        return int(grade.main(prog_name="grade", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        announce("Interrupted.")
        return INTERRUPTED
    except GradeError as error:
        announce(f"Error: {error}")
        return error.exit_status
    except OSError as error:
        announce(f"Error: {error}. Check the path, its permissions and the free disk space, then try again.")
    except Exception:
        import traceback

        announce(f"{traceback.format_exc()}Error: this is a fault in grade, not in your code. Please report it.")
    return GraderFailure.exit_status
