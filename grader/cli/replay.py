"""`grade replay`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option, exercises_option, json_option, print_json, sandbox_option
from grader.result import SandboxKind


@click.command()
@click.argument("path", metavar="RESULT.json", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@exercises_option
@sandbox_option
@json_option
@course_option
def command(
    path: Path, exercise_ids: tuple[str, ...], sandbox: SandboxKind | None, as_json: bool, course_folder: Path | None
) -> int:
    """Repeat a student's verdicts from a batch, as for an appeal.

    Exit status: 0 when each verdict is the same again, 1 when one is not.
    """
    from rich.console import Console

    from grader.batch.replay import replay
    from grader.course.course import Course
    from grader.report.terminal import print_report

    replays = list(replay(path, list(exercise_ids), Course(course_folder).exercises(), sandbox, announce))
    if as_json:
        print_json([{"agrees": each.agrees, "result": each.result} for each in replays])
    for each in [] if as_json else replays:
        print_report(each.result, Console(highlight=False))
        stored = f"{each.stored.result.score}/{each.stored.result.max_score}"
        why = f"; {', '.join(each.differences)}" if each.differences and not each.agrees else ""
        announce(f"{'The same as' if each.agrees else 'NOT the same as'} the stored verdict, {stored}{why}.\n")
    return 0 if all(each.agrees for each in replays) else 1
