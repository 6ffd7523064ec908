"""`grade doctor`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option
from grader.errors import GraderFailure


@click.command()
@course_option
def command(course_folder: Path | None) -> int:
    """Say what works on this machine, and how to fix the rest."""
    from grader.cli.student import course_folder_for
    from grader.grading.health import run_health_checks
    from grader.report.text import one_line

    sandbox_works = False
    for check in run_health_checks(course_folder_for(course_folder), announce):
        sign = "ok " if check.passed else "NO "
        click.echo(f"{sign} {check.subject}: {one_line(check.detail)}")
        sandbox_works |= check.passed and check.subject.endswith("sandbox")
    return 0 if sandbox_works else GraderFailure.exit_status
