"""`grade replay`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option, exercises_option, json_option, print_json, sandbox_option
from grader.result import SandboxKind

_JSON_FIELDS = ("agrees", "result", "differences", "same_schedules")


@click.command()
@click.argument("path", metavar="RESULT.json", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@exercises_option
@click.option("--hide-secrets", is_flag=True, help="Show only what the student may see of secret checks.")
@sandbox_option
@json_option
@course_option
def command(
    path: Path,
    exercise_ids: tuple[str, ...],
    hide_secrets: bool,
    sandbox: SandboxKind | None,
    as_json: bool,
    course_folder: Path | None,
) -> int:
    """Repeat a student's verdicts from a batch, as for an appeal. It shows why a secret check failed.

    Exit status: 0 when each verdict is the same again, 1 when one is not.
    """
    from rich.console import Console

    from grader.batch.replay import replay
    from grader.course.course import Course
    from grader.report.terminal import print_report

    course = Course(course_folder).exercises()
    replays = list(replay(path, list(exercise_ids), course, sandbox, announce, reveal_secrets=not hide_secrets))
    if secrets := [id for each in replays for id in each.secrets]:
        announce(f"For staff only: this shows secret checks ({', '.join(secrets)}). For a student, add --hide-secrets.")
    if as_json:
        print_json([{field: getattr(each, field) for field in _JSON_FIELDS} for each in replays])
    for each in [] if as_json else replays:
        print_report(each.result, Console(highlight=False))
        stored = f"{each.stored.result.score:g}/{each.stored.result.max_score:g}"
        lines = [f"{'The same as' if each.agrees else 'NOT the same as'} the stored verdict, {stored}."]
        if each.same_schedules:
            lines.append(f"The failing schedule is the same for {', '.join(each.same_schedules)}.")
        if each.differences:
            lines.append(f"The conditions differ: {'; '.join(each.differences)}.")
        announce("\n".join(lines) + "\n")
    return 0 if all(each.agrees for each in replays) else 1
