"""`grade doctor`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option
from grader.errors import GraderFailure


@click.command()
@course_option
def command(course_folder: Path | None) -> int:
    """Say what works on this machine, and how to mend the rest."""
    from grader.cli.student import course_folder_for
    from grader.grading.health import examine
    from grader.report.text import one_line

    sandbox_works = False
    for symptom in examine(course_folder_for(course_folder), announce):
        sign = "ok " if symptom.works else "NO "
        click.echo(f"{sign} {symptom.subject}: {one_line(symptom.detail)}")
        sandbox_works |= symptom.works and symptom.subject.endswith("sandbox")
    return 0 if sandbox_works else GraderFailure.exit_status
