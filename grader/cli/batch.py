"""`grade batch`"""

from pathlib import Path
from typing import Any

import click

from grader.cli.options import announce, course_option, exercises_option, sandbox_option
from grader.errors import GraderFailure, UsageError

_PATH = click.Path(exists=True, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _percent(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    from grader.spreadsheet import parse_number

    if text is None:
        return None
    try:
        percent = parse_number(text.removesuffix("%"))
    except ValueError as error:
        raise click.BadParameter(f"{error}. Give a percentage, such as 10.") from None
    if not 0 <= percent <= 100:
        raise click.BadParameter(f"{text} is not between 0 and 100.")
    if 0 < percent < 1 and not text.endswith("%"):
        raise click.BadParameter(f"{text} could be a fraction. Write {percent * 100:g}% or {percent:g}%.")
    return percent


@click.command()
@click.argument("source", type=_PATH)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The folder for the term.")
@exercises_option
@click.option("--drop", "dropped_ids", multiple=True, metavar="exN", help="Do not count this exercise.")
@click.option("--student", metavar="ID", help="SOURCE is this one student's file, zip or folder.")
@click.option("--dry-run", is_flag=True, help="Show who and what was found, and write nothing.")
@click.option("--gradebook", type=_PATH, metavar="EXPORT.csv", help="Your LMS's export, to make a file to import.")
@click.option("--column", metavar="NAME", help="The gradebook column to fill, which DIR remembers.")
@click.option("--column-max", type=click.FloatRange(0, min_open=True), help="Its maximum, if the export has none.")
@click.option("--overwrite", is_flag=True, help="Replace scores that the gradebook has already.")
@click.option("--zero-missing", is_flag=True, help="Give 0 in the gradebook to those who handed in nothing.")
@click.option("--groups", type=_FILE, metavar="GROUPS.csv", help="Who is in which group, which DIR remembers.")
@click.option("--due", metavar="TIME", help='The deadline, such as "2031-03-04 23:59", which DIR remembers.')
@click.option("--timezone", metavar="ZONE", help="Of --due and of your LMS's times, such as Europe/Berlin.")
@click.option("--late-penalty", callback=_percent, metavar="PERCENT", help="Of full marks, for each day begun.")
@click.option("--no-due", is_flag=True, help="Forget the deadline.")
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
    due: str | None,
    timezone: str | None,
    late_penalty: float | None,
    no_due: bool,
    **options: Any,
) -> int:
    """Grade a class, from an LMS download or a folder of submissions.

    Exit status: 0 when everyone has a verdict, 3 when a grader error remains.
    """
    from grader.batch import run
    from grader.batch.settings import DeadlineOptions, read_export
    from grader.batch.upload import UploadOptions
    from grader.cli.batch_output import progress_bar, say, summary

    upload = None
    if gradebook:
        upload = UploadOptions(read_export(gradebook, column, column_max, out), overwrite, zero_missing)
    elif column or column_max or overwrite or zero_missing:
        raise UsageError("--column, --column-max, --overwrite and --zero-missing need --gradebook EXPORT.csv.")
    if student is not None and not student.strip():
        raise UsageError("--student needs an id, as grades.csv shows it.")
    # Bytes that are not UTF-8 are spelt out, as they are in the name of a student's folder.
    student = student and student.encode(errors="surrogateescape").decode(errors="backslashreplace")
    deadline = DeadlineOptions(due, timezone, late_penalty, no_due)
    request = run.Request(source, student, upload=upload, deadline=deadline, **options)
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
