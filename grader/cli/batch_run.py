"""The steps of `grade batch`, and what it says along the way."""

import functools
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click

from grader.batch import executors, worker
from grader.batch.batch import Batch
from grader.batch.dispatch import Dispatcher, Hashes, OpenExecutor
from grader.batch.records import Term
from grader.batch.store import GRADES, INDEX, OVERRIDES, Store
from grader.batch.survey import describe, open_source, survey
from grader.batch.upload import write_upload
from grader.cli.options import announce
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.errors import GraderFailure, SandboxUnavailable, UsageError
from grader.gradebook import Gradebook, read_gradebook
from grader.report.pages.overview import StudentRow
from grader.report.text import one_line
from grader.result import SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.wording import count

MAX_LISTED = 20


class BatchOptions(NamedTuple):
    source: Path
    out: Path | None
    exercise_ids: tuple[str, ...]
    dropped_ids: tuple[str, ...]
    student: str | None
    dry_run: bool
    gradebook: Path | None
    column: str | None
    column_max: float | None
    overwrite: bool
    zero_missing: bool
    never_lower: bool | None
    jobs: int | None
    cluster: str | None
    sandbox: SandboxKind | None
    course_folder: Path | None


def run_batch(options: BatchOptions) -> int:
    course = Course(options.course_folder)
    asked = list(dict.fromkeys(options.exercise_ids))
    if not (options.out and Store(options.out).exists):  # else the folder may have exercises of its own
        for id in asked:
            course.exercise(id)
    gradebook = _gradebook(options)
    if options.student is not None and not options.student.strip():
        raise UsageError("--student needs an id, as grades.csv shows it.")
    if options.dry_run:
        return _dry_run(options, course.exercises(), asked)
    if options.out is None:
        raise UsageError("Say where the results go with --out DIR, or look first with --dry-run.")
    if options.source.is_dir() and options.out.resolve().is_relative_to(options.source.resolve()):
        raise UsageError(f"{options.out} would be taken for a student. Give --out a folder outside {options.source}.")
    store = Store(options.out)
    with store.locked():
        batch = Batch(store)
        exercises = batch.course_to_use(course, named=options.course_folder is not None)
        batch.drop(options.dropped_ids)
        dispatcher = _take_in(batch, options, exercises, asked)
        _grade(dispatcher, dispatcher.outstanding(batch.to_grade()), _executor(options))
        rows = batch.publish(dispatcher)
        lines = _summary(batch, rows, dispatcher.graded)
        if gradebook:
            lines += write_upload(
                batch, rows, asked or list(batch.exercises), gradebook, options.overwrite, options.zero_missing
            )
    for line in lines:
        _say(line)
    return GraderFailure.exit_status if any(row.status == "grader-error" for row in rows) else 0


def _say(line: str) -> None:
    click.echo("  " * line.startswith(" ") + one_line(line))


def _gradebook(options: BatchOptions) -> Gradebook | None:
    if options.gradebook:
        if not options.column:
            raise UsageError("--gradebook needs --column NAME, the column to fill.")
        return read_gradebook(options.gradebook, options.column, options.column_max)
    if options.column or options.column_max or options.overwrite or options.zero_missing:
        raise UsageError("--column, --column-max, --overwrite and --zero-missing need --gradebook EXPORT.csv.")
    return None


def _dry_run(options: BatchOptions, course: list[Exercise], asked: list[str]) -> int:
    term, known = (Store(options.out).term(), Store(options.out).students()) if options.out else (Term(), {})
    with open_source(options.source, course, options.student, term, known) as source:
        for hand_in in source.hand_ins:
            _say(describe(hand_in))
        found = survey(source.hand_ins)
    for note in source.notes:
        _say(note)
    counts = {e.id: found.worked_on[e.id] for e in course if e.id in (asked or found.worked_on)}
    _say(f"{source.layout}: {count(len(found.names), 'student')}. Would grade {_counted(counts) or 'nothing'}.")
    return 0


def _counted(worked_on: dict[str, int]) -> str:
    return ", ".join(f"{id} ({students} worked on it)" for id, students in worked_on.items())


def _executor(options: BatchOptions) -> OpenExecutor:
    if options.cluster:
        return functools.partial(executors.cluster_executor, options.cluster)
    return functools.partial(executors.local_executor, options.jobs or executors.default_jobs())


def _take_in(batch: Batch, options: BatchOptions, course: list[Exercise], asked: list[str]) -> Dispatcher:
    sandbox = options.sandbox or "docker"
    if options.never_lower is not None:
        batch.term.never_lower = options.never_lower
    with open_source(options.source, course, options.student, batch.term, batch.students) as source:
        taken = batch.choose_exercises(source, course, asked)
        _say(f"{source.layout}: {_counted(taken)}.")
        bundles = batch.bundles()
        try:
            if options.cluster:
                with _executor(options)() as (executor, _):
                    environment = executor.submit(worker.prepare, sandbox, bundles).result()
            else:
                environment = worker.environment_of(plan_sandbox(sandbox, list(batch.exercises.values()), announce))
        except SandboxUnavailable as error:
            advice = "Students' code runs only in Docker, unless you trust it and add `--sandbox local`."
            raise SandboxUnavailable(f"{error}\n{advice}" if options.sandbox is None else str(error)) from None
        batch.take_in(source, options.source, list(taken), e_mailed=options.student is not None)
    return Dispatcher(batch.store, sandbox, bundles, environment)


def _grade(dispatcher: Dispatcher, tasks: list[Hashes], open_executor: OpenExecutor) -> None:
    if not tasks:
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal) as bar:
        bar_task = bar.add_task("", total=len(tasks))

        def advance() -> None:
            state = bar.tasks[0]
            if state.completed < len(tasks):
                bar.advance(bar_task)
                # A log gets a line for each tenth.
                if bar.disable and state.completed % max(1, len(tasks) // 10) == 0:
                    announce(
                        f"Graded {state.completed:.0f} of {len(tasks)}; about {state.time_remaining or 0:.0f} s left."
                    )

        dispatcher.run(tasks, open_executor, advance)


def _summary(batch: Batch, rows: list[StudentRow], graded_now: int) -> list[str]:
    folder, counts = batch.store.folder, Counter(row.status for row in rows)
    statuses = ", ".join(f"{number} {status}" for status, number in counts.items())
    graded = "1 answer was" if graded_now == 1 else f"{graded_now} answers were"
    lines = [*batch.notes, f"{count(len(rows), 'student')}: {statuses}. {graded} graded in this run."]
    unresolved = [row for row in rows if row.status in ("needs-review", "grader-error")]
    lines += [f"  {row.student_id}: {row.status}: {row.note[:300]}" for row in unresolved[:MAX_LISTED]]
    if len(unresolved) > MAX_LISTED:
        lines.append(f"  and {len(unresolved) - MAX_LISTED} more")
    if counts["needs-review"]:
        lines.append(f"Enter your decisions in {folder / OVERRIDES}, then run this command again.")
    if counts["grader-error"]:
        lines.append("Scores that the grader could not give are blank. Run this command again to finish them.")
    if batch.term.never_lower:
        lines.append("Published scores are held, until you pass --allow-lower.")
    return [*lines, f"See {folder / INDEX} and {folder / GRADES}."]
