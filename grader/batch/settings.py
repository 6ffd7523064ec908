"""The options that a batch folder remembers, so that a later run need not repeat them."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.batch.records import Column, Deadline
from grader.batch.store import Store
from grader.batch.times import parse_time, parse_zone
from grader.errors import UsageError
from grader.gradebook import Gradebook, read_gradebook


class DeadlineOptions(NamedTuple):
    due: str | None = None
    timezone: str | None = None
    late_penalty: float | None = None
    no_due: bool = False


def updated_deadline(earlier: Deadline | None, options: DeadlineOptions) -> Deadline | None:
    given = options.due is not None or options.timezone is not None or options.late_penalty is not None
    if options.no_due and given:
        raise UsageError("--no-due removes the deadline, so leave out --due, --timezone and --late-penalty.")
    if not given:
        return None if options.no_due else earlier
    try:
        due = parse_time(options.due) if options.due is not None else earlier.due if earlier else None
    except ValueError as error:
        raise UsageError(f"--due: {error}.") from None
    if due is None:
        raise UsageError('--timezone and --late-penalty need a deadline, such as --due "2031-03-04 23:59".')
    zone = options.timezone if options.timezone is not None else earlier.zone if earlier else None
    if zone is None:
        raise UsageError(
            "--due needs --timezone, such as Europe/Berlin: the zone in which your LMS shows you times. "
            "Downloads and worksheets do not say which that is."
        )
    try:
        parse_zone(zone)
    except ValueError as error:
        raise UsageError(f"--timezone: {error}.") from None
    penalty = options.late_penalty if options.late_penalty is not None else earlier.penalty if earlier else 0
    return Deadline(due, zone, penalty)


def describe_deadline(deadline: Deadline) -> str:
    due = deadline.due.astimezone(parse_zone(deadline.zone)) if deadline.due.tzinfo else deadline.due
    penalty = f"{deadline.penalty:g}% of full marks off for each day begun" if deadline.penalty else "no penalty"
    return f"Due: {due:%a %Y-%m-%d %H:%M} in {deadline.zone}; {penalty}."


def read_export(path: Path, column: str | None, column_max: float | None, folder: Path | None) -> Gradebook:
    """Without `column`, the one that the folder filled last."""
    term = Store(folder).term() if folder else None
    if column:
        return read_gradebook(path, column, column_max)
    if term and term.column:
        return read_gradebook(path, term.column.heading, column_max, term.column.maximum)
    raise UsageError("--gradebook needs --column NAME, the column to fill. The folder remembers it.")


def updated_column(
    earlier: Column | None, gradebook: Gradebook, asked: Sequence[str], counted: Collection[str]
) -> Column:
    """A column that was given some of the exercises keeps those, until staff name others."""
    same = earlier.exercises if earlier and earlier.heading == gradebook.column else []
    exercises = [id for id in asked or same if id in counted]
    if same and not exercises:
        raise UsageError(
            f"{gradebook.column} was filled from {', '.join(same)}. Name what it takes now with --exercise."
        )
    return Column(gradebook.column, gradebook.maximum, exercises if len(exercises) < len(counted) else [])
