"""From a loaded submission to its result."""

from grader.course.exercise import Exercise
from grader.grading.diagnosis.diagnose import diagnose, hint_for
from grader.grading.session import Session
from grader.grading.suite import run_suite
from grader.grading.timeline import timeline_of
from grader.result import CheckResult, Finding, Kind, Result, SandboxKind


def grade(session: Session, seed: str) -> Result:
    exercise, submission = session.exercise, session.submission
    verdicts = run_suite(session, seed)
    session.port  # noqa: B018 - even a suite that made no call must leave no reply unread
    aim_met = any(verdicts[check.test_name].passed for check in exercise.manifest.checks if check.aim)
    checks = []
    for check in exercise.manifest.checks:
        passed, evidence, remark = verdicts[check.test_name]
        run = evidence.run
        checks.append(
            CheckResult(
                id=check.id,
                title=check.title,
                passed=passed,
                points=check.points if passed and aim_met else 0,
                max_points=check.points,
                aim=check.aim,
                findings=[] if passed else [diagnose(evidence, remark, exercise.manifest, submission)],
                measurements=evidence.measurements,
                timeline=timeline_of(run, evidence.measurements) if run and not passed else None,
                output=run.trace.output if run else "",
            )
        )
    return _result(exercise, submission.name, session.sandbox.kind, session.real_time, checks, session.notes)


def ungraded(exercise: Exercise, kind: Kind, message: str, sandbox: SandboxKind) -> Result:
    """The zero for an answer that is not there to be run."""
    manifest = exercise.manifest
    finding = Finding(kind, message, hint_for(kind, manifest), manifest.file, None)
    checks = [CheckResult(c.id, c.title, False, 0, c.points, c.aim, [finding]) for c in manifest.checks]
    return _result(exercise, manifest.file, sandbox, False, checks, [])


def _result(
    exercise: Exercise,
    file: str,
    sandbox: SandboxKind,
    real_time: bool,
    checks: list[CheckResult],
    notes: list[str],
) -> Result:
    return Result(
        exercise=exercise.id,
        title=exercise.manifest.title,
        file=file,
        score=sum(check.points for check in checks),
        max_score=exercise.max_score,
        sandbox=sandbox,
        clock="real" if real_time else "simulated",
        checks=checks,
        notes=notes,
    )
