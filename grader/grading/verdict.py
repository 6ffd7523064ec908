"""From a loaded submission to its result."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from typing import Literal

from msgspec.structs import replace

from grader.course.exercise import Exercise
from grader.course.manifest import SECRET_FINDING, Check
from grader.grading.calls import Calls
from grader.grading.diagnosis.diagnose import diagnose, hint_for, timeline_for
from grader.grading.execution import Recording
from grader.grading.plugin import Judgement, Options
from grader.grading.scenario import ScenarioBuilder
from grader.grading.session import Session
from grader.grading.suite import run_suite
from grader.inside.protocol.process import Schedule
from grader.inside.protocol.reports import Notice
from grader.kinds import Kind
from grader.points import sum_points
from grader.result import CheckResult, Finding, Result, SandboxKind, Search

NOTABLE_CPU_SECONDS = 2
OUTPUT_CHARACTERS = 8000
_SECRET_MESSAGE = "A secret check failed. What it ran, and what your code did then, is not shown."
_SECRET_HINT = "Go through the lesson's rules, and try your code on cases that the other checks leave out."


def grade(
    session: Session,
    seed: str,
    reveal_secrets: bool = False,
    only: Collection[str] = (),
    debug: bool = False,
    all_timelines: bool = False,
) -> Result:
    """Of a secret check's run, only the outcome enters the result, unless it is for the course's staff.

    With `only`, the result has just the checks of those ids, and all that they printed. With `all_timelines`, a
    check that passes has a timeline too.
    """
    return start_grading(session, seed, reveal_secrets, only, debug, all_timelines)()


def first_failed_check(session: Session, seed: str) -> str | None:
    """For when only that matters. It runs no later check, and looks for no cause."""
    calls, checks = Calls(session), session.exercise.manifest.checks
    for secret in (False, True):
        judgements = _run(calls, checks, secret, Options(seed, reveal_secrets=True, stop_at_failure=True))
        if failed := [name for name, judgement in judgements.items() if judgement.failure]:
            return next(check.id for check in checks if check.test_name == failed[0])
    return None


def start_grading(
    session: Session,
    seed: str,
    reveal_secrets: bool = False,
    only: Collection[str] = (),
    debug: bool = False,
    all_timelines: bool = False,
) -> Callable[[], Result]:
    """Runs the public checks. The function that it returns runs the secret ones, and gives the result.

    A call can leave traces in the kernel, such as closed ports. So where exercises share a sandbox, start them all
    before you finish any: then nothing that is shown comes after a secret check.
    """
    calls = Calls(session)
    checks = [check for check in session.exercise.manifest.checks if not only or check.id in only]
    options = Options(seed, reveal_secrets, debug=debug)
    public = _run(calls, checks, False, options)

    def finish() -> Result:
        judgements = public | _run(calls, checks, True, options)
        return _scored(session, checks, judgements, reveal_secrets, bool(only), all_timelines)

    return finish


def _run(calls: Calls, checks: list[Check], secret: bool, options: Options) -> dict[str, Judgement]:
    if not (tests := [check.test_name for check in checks if check.secret == secret]):
        return {}
    if secret:
        calls.session.load_secrets()
    return run_suite(calls, options._replace(tests=tests))


def _scored(
    session: Session,
    checks: list[Check],
    judgements: dict[str, Judgement],
    reveal_secrets: bool,
    partial: bool,
    all_timelines: bool,
) -> Result:
    exercise = session.exercise
    aims = [judgements[check.test_name] for check in checks if check.aim]
    aim_met = partial or not aims or any(not aim.failure for aim in aims)
    results, shown = [], dict[str, ScenarioBuilder]()
    for check in checks:
        judgement = judgements[check.test_name]
        points = check.points if aim_met and not judgement.failure else 0
        result = CheckResult(check.id, check.title, not judgement.failure, points, check.points, check.aim)
        if check.secret and not reveal_secrets:
            finding = Finding(SECRET_FINDING, _SECRET_MESSAGE, _SECRET_HINT, session.submission.name, None)
            results.append(replace(result, findings=[finding] if judgement.failure else []))
        else:
            if all_timelines and (evidence := judgement.builder.first_evidence):
                result = replace(result, timeline=timeline_for(evidence, exercise.manifest, session.submission))
            results.append(_with_details(result, judgement, session, whole_output=partial))
            shown[check.id] = judgement.builder
    used_real_timers = any(each.trace.real_timer for j in judgements.values() for each in j.builder.recordings.values())
    clock: Literal["simulated", "real"] = "real" if used_real_timers else session.clock
    notes = list(dict.fromkeys(_notes(session, shown, reveal_secrets)))
    return _result(exercise, checks, session.submission.name, session.sandbox.kind, clock, results, notes)


def ungraded(exercise: Exercise, kind: Kind, message: str, sandbox: SandboxKind, hint: str = "") -> Result:
    """The zero for an answer that is not there to be run. A hint takes the place of the kind's own."""
    manifest = exercise.manifest
    finding = Finding(kind, message, hint or hint_for(kind, manifest), manifest.file, None)
    results = [CheckResult(c.id, c.title, False, 0, c.points, c.aim, [finding]) for c in manifest.checks]
    return _result(exercise, manifest.checks, manifest.file, sandbox, "simulated", results, [])


def _with_details(result: CheckResult, judgement: Judgement, session: Session, whole_output: bool) -> CheckResult:
    builder, failure = judgement
    evidence, execution = builder.evidence, builder.evidence.execution
    output = execution.trace.output if execution else ""
    if whole_output:  # of each call in its first order, and of the order that failed
        firsts = [each for each in builder.recordings.values() if each.attempt.schedule == Schedule()]
        others = [
            each
            for each in firsts
            if not each.explained and not (failure and execution and each.attempt is execution.attempt)
        ]
        output = "".join(each.trace.output for each in others) + output * bool(failure)
    result = replace(
        result,
        measurements=evidence.measurements,
        output=output if whole_output else output[:OUTPUT_CHARACTERS],
        search=_search(builder, execution.recording if execution and failure else None)
        if session.clock == "simulated"
        else None,
    )
    if failure:
        finding, timeline = diagnose(evidence, failure, session.exercise.manifest, session.submission)
        result = replace(result, findings=[finding], timeline=timeline)
    return result


def _search(builder: ScenarioBuilder, failed: Recording | None) -> Search:
    reached = {
        each: position for exploration in builder.explorations for each, position in exploration.positions.items()
    }
    schedule = failed.attempt.schedule if failed else None
    is_default = schedule in (None, Schedule())
    return Search(
        calls=len(reached),
        schedules=sum(position + 1 for position in reached.values()),
        steps=sum(sum(each.search.costs[: position + 1]) for each, position in reached.items()),
        complete=not failed and all(each.search.complete for each in reached),
        failing_schedule="" if is_default else hashlib.sha256(repr(schedule).encode()).hexdigest()[:12],
    )


def _notes(session: Session, builders: dict[str, ScenarioBuilder], for_staff: bool) -> Iterator[str]:
    if reason := session.wait_until_loaded().reason:
        yield f"Practice only. {reason}, so machine load counts, and only one order of threads is tried."
    elif session.clock == "real":
        yield "On the real clock, only one order of threads is tried."
    breakpoints: dict[str, str] = {}  # for each, the first check that reaches it
    for id, builder in builders.items():
        if for_staff:
            yield from builder.accidents[:1]
        for recording in builder.recordings.values():
            trace = recording.trace
            if trace.real_timer:
                yield f"Timed on the real clock, where load counts: the code waits on {trace.real_timer}."
            if trace.ending == "finished" and trace.cpu_seconds > NOTABLE_CPU_SECONDS:
                yield "Your own code used seconds of real CPU time. That is not scored, but users would wait."
            for notice in recording.reports.of(Notice)[:20]:
                if notice.kind == "breakpoint":
                    line = f" at line {notice.stack[-1].line}" if notice.stack else ""
                    first = breakpoints.setdefault(line, id)
                    if not builder.console.is_attached:
                        yield f"The breakpoint(){line} was skipped. To stop there, add `--check {first} --debug`."


def _result(
    exercise: Exercise,
    checks: list[Check],
    file: str,
    sandbox: SandboxKind,
    clock: Literal["simulated", "real"],
    results: list[CheckResult],
    notes: list[str],
) -> Result:
    return Result(
        exercise=exercise.id,
        title=exercise.manifest.title,
        file=file,
        score=sum_points(result.points for result in results),
        max_score=sum_points(check.points for check in checks),
        sandbox=sandbox,
        clock=clock,
        checks=results,
        notes=notes,
        points_after_hand_in=exercise.manifest.points_after_hand_in,
    )
