"""What `grade batch` prints."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from grader.batch.concluding import Conclusion
from grader.batch.store import GRADES, INDEX, MARKS, MARKS_NEEDED, OVERRIDES
from grader.cli.options import announce
from grader.report.text import one_line
from grader.wording import count

MAX_LISTED = 20


def say(line: str) -> None:
    click.echo("  " * line.startswith(" ") + one_line(line))


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal) as bar:
        bar_task = bar.add_task("", total=total)

        def advance() -> None:
            state = bar.tasks[0]
            if state.completed < total:
                bar.advance(bar_task)
                # A log gets a line for each tenth.
                if bar.disable and state.completed % max(1, total // 10) == 0:
                    announce(f"Graded {state.completed:.0f} of {total}; about {state.time_remaining or 0:.0f} s left.")

        yield advance


def summary(outcome: Conclusion, folder: Path) -> list[str]:
    rows, counts = outcome.rows, Counter(row.status for row in outcome.rows)
    statuses = ", ".join(f"{number} {status}" for status, number in counts.items())
    graded = "1 answer was" if outcome.graded == 1 else f"{outcome.graded} answers were"
    late = sum(bool(row.late) for row in rows)
    lateness = f" {late} handed in late." if late or outcome.has_deadline else ""
    lines = [*outcome.notes, f"{count(len(rows), 'student')}: {statuses}.{lateness} {graded} graded in this run."]
    unresolved = [row for row in rows if row.status in ("needs-review", "grader-error")]
    lines += [f"  {row.student_id}: {row.status}: {row.note[:300]}" for row in unresolved[:MAX_LISTED]]
    if len(unresolved) > MAX_LISTED:
        lines.append(f"  and {len(unresolved) - MAX_LISTED} more")
    if outcome.marks_needed:
        needed = count(outcome.marks_needed, "line")
        lines.append(f"Staff have yet to fill in {needed}. Copy them from {folder / MARKS_NEEDED} into {MARKS}.")
    if counts["needs-review"]:
        lines.append(
            f"Enter your decisions in {folder / OVERRIDES}, or where a note says, then run this command again."
        )
    if counts["grader-error"]:
        lines.append("Scores that the grader could not give are blank. Run this command again to finish them.")
    if outcome.never_lower:
        lines.append("Published scores are held even if you change a test, until you pass --allow-lower.")
    lines += [f"See {folder / INDEX} and {folder / GRADES}.", *outcome.about_uploads]
    if outcome.steps:
        lines += ["In your LMS, in this order:", *(f"  {n}. {step}" for n, step in enumerate(outcome.steps, 1))]
    return lines
