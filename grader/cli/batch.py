"""`grade batch`"""

from pathlib import Path
from typing import Any

import click

from grader.cli.options import course_option, exercises_option, sandbox_option

_PATH = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("source", type=_PATH)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="The folder for the term.")
@exercises_option
@click.option("--drop", "dropped_ids", multiple=True, metavar="exN", help="Stop counting an exercise that DIR has.")
@click.option("--student", metavar="ID", help="SOURCE is this one student's file, zip or folder.")
@click.option("--dry-run", is_flag=True, help="Show who and what was found, and write nothing.")
@click.option("--gradebook", type=_PATH, metavar="EXPORT.csv", help="Your LMS's export, to make a file to import.")
@click.option("--column", metavar="NAME", help="The gradebook column to fill.")
@click.option("--column-max", type=click.FloatRange(0, min_open=True), help="Its maximum, if the export has none.")
@click.option("--overwrite", is_flag=True, help="Replace scores that the gradebook has already.")
@click.option("--zero-missing", is_flag=True, help="Give 0 in the gradebook to those who handed in nothing.")
@click.option(
    "--never-lower/--allow-lower", default=None, help="Hold published scores when a test changes. DIR remembers this."
)
@click.option("--jobs", type=click.IntRange(1, 61), help="How many students to grade at once.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@sandbox_option
@course_option
def command(**options: Any) -> int:
    """Grade a class, from an LMS download or a folder of submissions.

    Exit status: 0 when everyone has a verdict, 3 when a grader error remains.
    """
    from grader.cli.batch_run import BatchOptions, run_batch

    return run_batch(BatchOptions(**options))
