"""`grade exN`"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from grader.cli.choosing import choose_in, exercise_named, start_work
from grader.cli.options import announce, course_option, json_option, print_json, sandbox_option, say
from grader.cli.student import course_for
from grader.cli.watch import grade_each_save
from grader.course.course import Course
from grader.course.exercise import Exercise
from grader.course.manifest import SECRET_FINDING, Check
from grader.errors import UsageError
from grader.grading.session import Session
from grader.kinds import Kind
from grader.report.text import distinct_failures
from grader.result import Result, SandboxKind
from grader.sandbox.choice import plan_sandbox
from grader.sandbox.sandbox import Sandbox
from grader.storage import write_atomically
from grader.student.grading import check_named, record_grading
from grader.submission import workspace
from grader.submission.files import Submission, SubmissionTooLarge
from grader.submission.reading import read_answer
from grader.submission.search import answer_near, project_around


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--check", "check_id", metavar="ID", help="Run only this check, and show all that your code printed.")
@click.option("--debug", is_flag=True, help="With --check: stop in pdb at each breakpoint() in your code.")
@click.option("-v", "--verbose", is_flag=True, help="List every check, and explain every mistake.")
@sandbox_option
@click.option("--real-time", is_flag=True, help="Wait for real, and not on the simulated clock.")
@click.option("--watch", is_flag=True, help="Grade again on every save, until Ctrl-C.")
@json_option
@click.option(
    "--html", "page", type=click.Path(dir_okay=False, path_type=Path), help="Also write the report as a page."
)
@course_option
@click.pass_context
def command(
    context: click.Context,
    path: Path | None,
    check_id: str | None,
    debug: bool,
    verbose: bool,
    sandbox: SandboxKind | None,
    real_time: bool,
    watch: bool,
    as_json: bool,
    page: Path | None,
    course_folder: Path | None,
) -> int:
    """Grade one exercise. PATH is a folder, or a file under any name; without it, your copy is found."""
    name = context.info_name or ""
    course = course_for(course_folder, path or (Path(name) if os.sep in name and os.path.isdir(name) else None))
    exercise, start = exercise_named(name, course, commands=context.obj)
    check = None if check_id is None else check_named(exercise, check_id)
    if debug:
        _refuse_useless_debug(exercise, check, as_json, real_time)
    if page and page.exists() and page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html would overwrite {page}. Give it a name that ends in .html.")

    def refuse(kind: Kind, message: str, hint: str = "") -> int:
        from grader.grading.verdict import ungraded

        return _show(ungraded(exercise, kind, message, sandbox or "docker", hint), None, as_json, page)

    if path and path.is_dir():
        found = choose_in(project_around(path, exercise) or path, course, exercise)
        if isinstance(found, str):
            return refuse(Kind.MISSING, found)
        answer, chosen = found
    else:
        answer, chosen = path or answer_near(start, exercise) or start_work(course, exercise), None
    # The chosen file may lie in an archive. It then is not own work, and cannot be watched.
    on_disk = chosen is None or (answer.is_file() and answer.read_bytes() == chosen.source)
    if watch and not on_disk:
        raise UsageError(f"{answer} is not a file on disk, so it cannot be watched. Unpack it, and give its path.")
    try:
        submission = chosen if chosen and not watch else read_answer(answer, exercise)
    except SubmissionTooLarge as error:
        return refuse(Kind.LIMIT, str(error), "Your code was not run. Make it smaller, and grade it again.")
    own_work = on_disk and workspace.is_own_work(answer)
    if debug and not own_work:
        raise UsageError(
            f"--debug lets the code read what you type, so it is only for your own work, and {answer} is not in a "
            "workspace of yours. If it is yours, copy it into one, or name its folder with `grade init DIR`."
        )
    if debug and not any(b"breakpoint" in source or b"set_trace" in source for source in submission.files.values()):
        announce(f"There is no breakpoint() in {answer.name}. Put one on a line of its own, where you want to stop.")
    plan = plan_sandbox(sandbox, [exercise], announce, own_work)

    def grade_in(opened: Sandbox, submission: Submission) -> int:
        session = Session(opened, exercise, submission, real_time)
        # pytest and rich load while the sandbox starts, and the report is drawn while it ends.
        from grader.grading.scenario import new_seed
        from grader.grading.verdict import grade

        if not as_json:
            import grader.report.terminal  # noqa: F401

        result = grade(session, new_seed(), only=[check.id] if check else [], debug=debug)
        if not watch:
            opened.hang_up()
        elif not as_json and not debug:
            click.clear()
        notes = [*filter(None, [plan.note]), *result.notes]
        recorded_in = record_grading(answer, exercise, submission, result, announce) if on_disk and not check else None
        status = _show(msgspec.structs.replace(result, notes=notes), submission, as_json, page, bool(check), verbose)
        if not as_json and not check:
            with _reader_may_leave():
                _suggest_next_step(course, exercise, result, recorded_in, verbose)
        return status

    if watch:
        return grade_each_save(answer, exercise, submission, plan, grade_in)
    with plan.open(announce) as opened:
        return grade_in(opened, submission)


def _refuse_useless_debug(exercise: Exercise, check: Check | None, as_json: bool, real_time: bool) -> None:
    if check is None:
        example = f"grade {exercise.id} --check {exercise.manifest.checks[0].id} --debug"
        raise UsageError(f"--debug runs one check. Name it, as in `{example}`.")
    if check.secret:
        raise UsageError(f"{check.id} is a secret check, so what it runs is not shown. Debug another check.")
    if as_json or real_time:
        other = "--json prints nothing but the result" if as_json else "with --real-time the clock cannot stand still"
        raise UsageError(f"--debug does not work, because {other}. Leave one of the two out.")


def _show(
    result: Result,
    submission: Submission | None,
    as_json: bool,
    page: Path | None,
    one_check: bool = False,
    verbose: bool = False,
) -> int:
    with _reader_may_leave():
        if as_json:
            print_json(result)
        else:
            from rich.console import Console

            from grader.report.terminal import print_report

            print_report(result, Console(highlight=False), one_check, verbose)
    if page:
        from grader.report.pages.feedback import Section, feedback_page

        section = Section(result.exercise, result.title, result.max_score, result.score, result, submission)
        write_atomically(page, feedback_page("", [section]).encode())
    return 0 if result.full_marks else 1


def _suggest_next_step(
    course: Course, exercise: Exercise, result: Result, recorded_in: workspace.Workspace | None, verbose: bool
) -> None:
    failures = [check for check, finding in distinct_failures(result) if finding.kind != SECRET_FINDING]
    if result.full_marks:
        from grader.cli.progress import show_next_steps

        show_next_steps(course, exercise, recorded_in)
    elif failures and not verbose:
        say(f"For more, add `--check {failures[0].id}` (this check alone) or `-v` (all of them).")


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    """A closed pipe must not look like a lower score. On one, rich exits."""
    try:
        yield
    except (BrokenPipeError, SystemExit):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
