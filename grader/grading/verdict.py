"""From a loaded submission to its result."""

from msgspec.structs import replace

from grader.course.exercise import Exercise
from grader.course.manifest import SECRET_FINDING
from grader.grading.diagnosis.diagnose import diagnose, hint_for
from grader.grading.session import Session
from grader.grading.suite import run_suite
from grader.grading.timeline import timeline_of
from grader.result import CheckResult, Finding, Kind, Result, SandboxKind

_SECRET_MESSAGE = "A secret check failed. What it ran, and what your code did then, is not shown."
_SECRET_HINT = "Go through the lesson's rules, and try your code on cases that the other checks leave out."


def grade(session: Session, seed: str, reveal_secrets: bool = False) -> Result:
    """Of a secret check's run, only the outcome enters the result, unless it is for the course's author."""
    exercise, submission = session.exercise, session.submission
    judgements = run_suite(session, seed, reveal_secrets)
    session.wait_until_loaded()  # even a suite that made no call must leave no reply unread
    aim_met = any(judgements[check.test_name].passed for check in exercise.manifest.checks if check.aim)
    checks, notes = [], list(session.notes)
    for check in exercise.manifest.checks:
        passed, evidence, remark, own_notes = judgements[check.test_name]
        points = check.points if passed and aim_met else 0
        outcome = CheckResult(check.id, check.title, passed, points, check.points, check.aim)
        if check.secret and not reveal_secrets:
            finding = Finding(SECRET_FINDING, _SECRET_MESSAGE, _SECRET_HINT, submission.name, None)
            checks.append(replace(outcome, findings=[] if passed else [finding]))
            notes = [note for note in notes if note not in own_notes]
            continue
        run = evidence.run
        checks.append(
            replace(
                outcome,
                findings=[] if passed else [diagnose(evidence, remark, exercise.manifest, submission)],
                measurements=evidence.measurements,
                timeline=timeline_of(run, evidence.measurements) if run and not passed else None,
                output=run.trace.output if run else "",
            )
        )
    return _result(exercise, submission.name, session.sandbox.kind, session.real_time, checks, notes)


def ungraded(exercise: Exercise, kind: Kind, message: str, sandbox: SandboxKind, hint: str = "") -> Result:
    """The zero for an answer that is not there to be run. A hint takes the place of the kind's own."""
    manifest = exercise.manifest
    finding = Finding(kind, message, hint or hint_for(kind, manifest), manifest.file, None)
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
        points_after_hand_in=exercise.manifest.points_after_hand_in,
    )
