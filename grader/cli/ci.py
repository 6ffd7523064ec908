"""`grade ci`"""

import math
from pathlib import Path

import click

from grader.cli.options import announce, course_option, exercises_option, json_option, sandbox_option
from grader.errors import GraderFailure
from grader.result import SandboxKind


@click.command()
@click.argument("path", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--base", metavar="REF", help="Grade what has changed since REF. A pull request's base is the default.")
@exercises_option
@click.option(
    "--min-score",
    metavar="PERCENT",
    type=click.FloatRange(0, 100),
    default=100,
    help="What each graded exercise must reach. The default is 100.",
)
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML there too.")
@sandbox_option
@json_option
@course_option
def command(
    path: Path,
    base: str | None,
    exercise_ids: tuple[str, ...],
    min_score: float,
    junit: Path | None,
    sandbox: SandboxKind | None,
    as_json: bool,
    course_folder: Path | None,
) -> int:
    """Grade the exercises that a pull request changes.

    Without a base, grade all that differ from their stubs. --exercise grades one whether or not it has changed.
    PATH is the checkout, and is only ever read as data.
    """
    if math.isnan(min_score):
        raise click.BadParameter("give a number from 0 to 100.", param_hint="--min-score")
    from grader.ci import github, job, log
    from grader.ci.checkout import grade_selection, select
    from grader.ci.conclusion import conclusion_of
    from grader.course.course import Course
    from grader.submission.courses import describe_course

    with job.recording_failure(junit):
        announce(log.inert(describe_course(Course(course_folder))))
        selection = select(path, course_folder, base, exercise_ids)
        results = grade_selection(selection, sandbox or "docker", announce)
        conclusion = conclusion_of(results, min_score, selection.merge_base, selection.remark)
        report = log.report_json(conclusion) if as_json else log.report_text(conclusion)
        job.record(conclusion, junit)
    click.echo(github.with_commands_stopped(report) if github.is_running() and not as_json else report)
    if github.is_running():
        for annotation in github.annotations(conclusion):
            click.echo(annotation, err=as_json)
    return {"failed": 1, "needs-review": GraderFailure.exit_status}.get(conclusion.status, 0)
