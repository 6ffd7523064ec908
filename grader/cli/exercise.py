"""`grade exN`"""

import itertools
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import msgspec

from grader.cli.options import announce, course_option, json_option, print_json, sandbox_option
from grader.cli.student import course_for, exercise_around, not_an_exercises_folder
from grader.course.course import Course
from grader.course.exercise import LESSON, Exercise
from grader.course.manifest import Check
from grader.errors import GraderFailure, UsageError
from grader.grading.scenario import new_seed
from grader.grading.session import Session
from grader.kinds import Kind
from grader.result import Result, SandboxKind
from grader.sandbox.choice import SandboxPlan, plan_sandbox
from grader.sandbox.sandbox import Sandbox
from grader.storage import write_atomically
from grader.student.grading import check_named, record_grading
from grader.submission import workspace
from grader.submission.files import Submission, SubmissionTooLarge
from grader.submission.reading import has_file_of_stub, read_answer, read_solution
from grader.submission.search import DEFAULT_WORKSPACE, answer_near, project_around
from grader.submission.starters import hand_out
from grader.suggestions import did_you_mean


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--check", "check_id", metavar="ID", help="Run only this check, and show all that your code printed.")
@click.option("--debug", is_flag=True, help="With --check: stop in pdb at each breakpoint() in your code.")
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
    exercise, start = _exercise_named(name, course, commands=context.obj)
    check = None if check_id is None else check_named(exercise, check_id)
    if debug:
        _refuse_useless_debug(exercise, check, as_json, real_time)
    if page and page.exists() and page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html would overwrite {page}. Give it a name that ends in .html.")

    def refuse(kind: Kind, message: str) -> int:
        from grader.grading.verdict import ungraded

        return _show(ungraded(exercise, kind, message, sandbox or "docker"), None, as_json, page)

    if path and path.is_dir():
        found = _choose_in(project_around(path, exercise) or path, course, exercise)
        if isinstance(found, str):
            return refuse(Kind.MISSING, found)
        answer, chosen = found
    else:
        answer, chosen = path or answer_near(start, exercise) or _start_work(course, exercise), None
    # The chosen file may lie in an archive. It then is not own work, and cannot be watched.
    on_disk = chosen is None or (answer.is_file() and answer.read_bytes() == chosen.source)
    if watch and not on_disk:
        raise UsageError(f"{answer} is not a file on disk, so it cannot be watched. Unpack it, and give its path.")
    try:
        submission = chosen if chosen and not watch else read_answer(answer, exercise)
    except SubmissionTooLarge as error:
        return refuse(Kind.LIMIT, str(error))
    own_work = on_disk and workspace.is_own_work(answer)
    if debug and not own_work:
        raise UsageError(
            f"--debug lets the code read what you type, so it is only for your own work, and {answer} is not in a "
            "workspace of yours. If it is yours, copy it into one, or name its folder with `grade init DIR`."
        )
    if debug and not any(b"breakpoint" in source for source in submission.files.values()):
        announce(f"There is no breakpoint() in {answer.name}. Put one on a line of its own, where you want to stop.")
    plan = plan_sandbox(sandbox, [exercise], announce, own_work)

    def grade_in(opened: Sandbox, submission: Submission) -> int:
        session = Session(opened, exercise, submission, real_time)
        # pytest and rich load while the sandbox starts, and the report is drawn while it ends.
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
        status = _show(msgspec.structs.replace(result, notes=notes), submission, as_json, page, bool(check))
        if result.full_marks and not as_json and not check:
            from grader.cli.progress import lead_on

            with _reader_may_leave():
                lead_on(course, exercise, recorded_in)
        return status

    if watch:
        return _watch(answer, exercise, submission, plan, grade_in)
    with plan.open(announce) as opened:
        return grade_in(opened, submission)


def _exercise_named(name: str, course: Course, commands: list[str]) -> tuple[Exercise, Path]:
    """By its name or its folder, with the folder from which to look for the answer."""
    if name in course.ids:
        return course.exercise(name), Path.cwd()
    if os.path.isdir(name) and (id := exercise_around(Path(name), course)):
        return course.exercise(id), Path(os.path.abspath(name))
    if name == ".":
        raise not_an_exercises_folder(course)
    suggestion = did_you_mean(name, [*course.ids, *commands])
    raise UsageError(f"There is no exercise or command {name}.{suggestion} `grade list` shows the exercises.")


def _refuse_useless_debug(exercise: Exercise, check: Check | None, as_json: bool, real_time: bool) -> None:
    if check is None:
        example = f"grade {exercise.id} --check {exercise.manifest.checks[0].id} --debug"
        raise UsageError(f"--debug runs one check. Name it, as in `{example}`.")
    if check.secret:
        raise UsageError(f"{check.id} is a secret check, so what it runs is not shown. Debug another check.")
    if as_json or real_time:
        other = "--json prints nothing but the result" if as_json else "with --real-time the clock cannot stand still"
        raise UsageError(f"--debug does not work, because {other}. Leave one of the two out.")


def _choose_in(folder: Path, course: Course, exercise: Exercise) -> tuple[Path, Submission | None] | str:
    """The answer that a batch would take from this folder, or why there is none."""
    from grader.intake import read_one_student, wanted_for

    hand_in = read_one_student(folder, "", wanted_for(course.exercises(), asked=[exercise.id]))
    answer, unread = hand_in.answers.get(exercise.id), hand_in.unread.get(exercise.id)
    if answer and answer.path and not answer.candidates:  # it is too large, which reading it will report
        return folder / answer.path, None
    if problem := hand_in.refusal or (answer and answer.review):
        raise UsageError(f"{folder}: {problem} To grade one file, give its path.")
    if answer is None and has_file_of_stub(folder, exercise):  # a part of a project, as a solution may be
        return folder, read_solution(folder, exercise)
    if answer is None:
        missing = f"There is no {exercise.manifest.file} in {folder}. To grade a file of another name, give its path."
        return f"{missing} {unread.review}" if unread else missing
    if answer.path not in (exercise.manifest.file, f"{exercise.id}/{exercise.manifest.file}"):
        announce(f"Grading {folder / answer.path}.")
    return folder / answer.path, answer.submission


def _watch(
    answer: Path,
    exercise: Exercise,
    first: Submission,
    plan: SandboxPlan,
    grade_in: Callable[[Sandbox, Submission], int],
) -> int:
    """One sandbox stays ready for all the saves. Returns the status of the last grading."""
    from grader.submission.watching import each_save

    status, opened = GraderFailure.exit_status, None
    watched = "the project" if exercise.manifest.is_project else answer.name
    try:
        for submission in itertools.chain([first], each_save(answer, exercise, first, announce)):
            announce(f"Grading {watched}...")
            try:
                opened = opened or plan.open(announce)
                status = grade_in(opened, submission)
            except GraderFailure as error:
                announce(f"Error: {error}")
                if opened:
                    opened.close()
                status, opened = error.exit_status, None
            announce(f"Watching {watched} since {time.strftime('%H:%M:%S')}. Save to grade again; Ctrl-C ends this.")
    except KeyboardInterrupt:
        pass
    finally:
        if opened:
            opened.close()
    return status


def _show(
    result: Result, submission: Submission | None, as_json: bool, page: Path | None, one_check: bool = False
) -> int:
    with _reader_may_leave():
        if as_json:
            print_json(result)
        else:
            from rich.console import Console

            from grader.report.terminal import print_report

            print_report(result, Console(highlight=False), one_check=one_check)
    if page:
        from grader.report.pages.feedback import Section, feedback_page

        section = Section(result.exercise, result.title, result.max_score, result.score, result, submission)
        write_atomically(page, feedback_page("", [section]).encode())
    return 0 if result.full_marks else 1


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    """A closed pipe must not look like a lower score. On one, rich exits."""
    try:
        yield
    except (BrokenPipeError, SystemExit):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _start_work(course: Course, exercise: Exercise) -> Path:
    folder = workspace.enclosing_workspace(Path.cwd()) or Path(DEFAULT_WORKSPACE)
    # A folder that is there already may hold other people's code, so only `grade init` may claim it.
    fresh = not os.path.lexists(folder)
    hand_out(folder, course.exercises() if fresh else [exercise], claim=fresh)
    answer = Path(os.path.relpath(folder / exercise.id / exercise.manifest.file))
    lesson = f"as {answer.parents[exercise.manifest.file.count('/')] / LESSON} says"
    lesson = lesson if exercise.manifest.is_project else f"with {LESSON} beside it"
    announce(f"Your copy is new: edit {answer}, {lesson}, then run `grade {exercise.id}` again.")
    return answer
