"""`grade verify`"""

from pathlib import Path

import click

from grader.cli.options import announce, course_option, sandbox_option
from grader.errors import CourseError, GraderFailure
from grader.result import SandboxKind


@click.command()
@click.argument("exercise_ids", metavar="[EXERCISE]...", nargs=-1)
@click.option(
    "--mutants", is_flag=True, help="Also put mistakes into the references, and list those that keep full marks."
)
@course_option
@sandbox_option
def command(
    exercise_ids: tuple[str, ...], mutants: bool, course_folder: Path | None, sandbox: SandboxKind | None
) -> int:
    """Prove a course with its solutions.

    Stubs must score 0, references get full marks with a margin, and known-wrong answers get their findings
    and between them fail every check.

    Exit status: 0 proven, 1 problems found, 2 a wrong call or a broken manifest or suite, 3 the grader failed.
    """
    from concurrent.futures import BrokenExecutor

    from grader.authoring.verification import verify
    from grader.batch.executors import default_jobs, local_executor
    from grader.course.course import Course
    from grader.report.text import harmless
    from grader.submission.courses import describe_course, refuse_inside_another_course

    if course_folder is None:
        refuse_inside_another_course()
    course, here, status = Course(course_folder), Path.cwd().resolve(), 0
    announce(describe_course(course))
    with local_executor(default_jobs()) as (executor, _):
        try:
            for proof in verify(course, exercise_ids, sandbox, executor, announce, mutants):
                verdict = "NOT VERIFIED" if proof.problems else "verified"
                click.echo(harmless(": ".join(filter(None, [f"{proof.subject} {verdict}", proof.summary]))))
                for path, text in proof.problems:
                    click.echo(harmless(f"  {path.relative_to(here) if here in path.parents else path}: {text}"))
                status = max(status, CourseError.exit_status if proof.broken else int(bool(proof.problems)))
        except BrokenExecutor:
            raise GraderFailure("A worker process died, so the course is not proven. Try again.") from None
    return status
