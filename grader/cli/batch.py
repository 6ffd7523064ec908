"""`grade batch`"""

from pathlib import Path
from typing import Any

import click

from grader.cli.options import announce, course_option, exercises_option, sandbox_option
from grader.errors import GraderFailure, UsageError

_PATH = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("source", type=_PATH)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The folder for the term.")
@exercises_option
@click.option("--drop", "dropped_ids", multiple=True, metavar="exN", help="Do not count this exercise.")
@click.option("--student", metavar="ID", help="SOURCE is this one student's file, zip or folder.")
@click.option("--dry-run", is_flag=True, help="Show who and what was found, and write nothing.")
@click.option("--gradebook", type=_PATH, metavar="EXPORT.csv", help="Your LMS's export, to make a file to import.")
@click.option("--column", metavar="NAME", help="The gradebook column to fill.")
@click.option("--column-max", type=click.FloatRange(0, min_open=True), help="Its maximum, if the export has none.")
@click.option("--overwrite", is_flag=True, help="Replace scores that the gradebook has already.")
@click.option("--zero-missing", is_flag=True, help="Give 0 in the gradebook to those who handed in nothing.")
@click.option(
    "--never-lower/--allow-lower",
    default=None,
    help="Hold published scores even when you change a test, which DIR remembers; or let held scores fall now.",
)
@click.option("--rebuild", is_flag=True, help="Go on without records that DIR has lost. Their students need review.")
@click.option("--jobs", type=click.IntRange(1, 61), help="How many students to grade at once.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@sandbox_option
@course_option
def command(
    source: Path,
    out: Path | None,
    student: str | None,
    dry_run: bool,
    gradebook: Path | None,
    column: str | None,
    column_max: float | None,
    overwrite: bool,
    zero_missing: bool,
    **options: Any,
) -> int:
    """Grade a class, from an LMS download or a folder of submissions.

    Exit status: 0 when everyone has a verdict, 3 when a grader error remains.
    """
    from grader.batch import run
    from grader.batch.upload import UploadOptions
    from grader.cli.batch_output import progress_bar, say, summary
    from grader.gradebook import read_gradebook

    upload = None
    if gradebook:
        if not column:
            raise UsageError("--gradebook needs --column NAME, the column to fill.")
        upload = UploadOptions(read_gradebook(gradebook, column, column_max), overwrite, zero_missing)
    elif column or column_max or overwrite or zero_missing:
        raise UsageError("--column, --column-max, --overwrite and --zero-missing need --gradebook EXPORT.csv.")
    if student is not None and not student.strip():
        raise UsageError("--student needs an id, as grades.csv shows it.")
    request = run.Request(source, student, upload=upload, **options)
    if dry_run:
        for line in run.dry_run(request, out):
            say(line)
        return 0
    if out is None:
        raise UsageError("Say where the results go with --out DIR, or look first with --dry-run.")
    outcome = run.run_batch(request, out, run.Output(say, announce, progress_bar))
    for line in summary(outcome, out):
        say(line)
    return GraderFailure.exit_status if any(row.status == "grader-error" for row in outcome.rows) else 0
