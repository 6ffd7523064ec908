"""One finding for a failed check: the root cause, and never its echoes."""

from typing import Any

from grader.course.manifest import Manifest
from grader.grading.diagnosis import crashes, resources, results, timing
from grader.grading.diagnosis.cause import HERE, Cause, noun_of, where_caller_waits
from grader.grading.diagnosis.hints import HINTS
from grader.grading.measure import Topic
from grader.grading.run import Evidence, Run
from grader.grading.testimony import Place
from grader.result import Finding, Kind, SourceLine
from grader.submission.files import Submission
from grader.wording import plural

LONGEST_MESSAGE = 700
LONGEST_CODE = 200


def diagnose(evidence: Evidence, remark: str, manifest: Manifest, submission: Submission) -> Finding:
    run, own = evidence.run, _suites_own(remark, manifest, evidence.run)
    cause = (_mishap(run, evidence, manifest) or own or _cause_by_topic(run, evidence)) if run else own
    cause = cause or Cause(Kind.WRONG_RESULT, remark or "The outcome is not what this check expects.")
    stack = _source_lines(cause.stack, manifest, submission)
    here = f" at {stack[-1].file}:{stack[-1].line}" if stack else ""
    return Finding(
        kind=cause.kind,
        message=cause.message.replace(HERE, here, 1)[:LONGEST_MESSAGE],
        hint=cause.hint or hint_for(cause.kind, manifest),
        file=stack[-1].file if stack else submission.name,
        line=stack[-1].line if stack else None,
        stack=stack,
        other_threads=_source_lines(cause.other_threads, manifest, submission),
    )


def hint_for(kind: str, manifest: Manifest) -> str:
    hints: dict[Any, str] = {**HINTS, **manifest.hints, **manifest.mistakes}
    return hints[kind]


def _suites_own(remark: str, manifest: Manifest, run: Run | None) -> Cause | None:
    """From an assertion's message, such as "lost-update: Two deposits overlapped{at}."."""
    kind, _, message = remark.partition(": ")
    if kind not in manifest.mistakes and kind not in HINTS:
        return None
    return Cause(kind, message.replace("{at}", HERE), where_caller_waits(run) if run and "{at}" in message else None)


def _mishap(run: Run, evidence: Evidence, manifest: Manifest) -> Cause | None:
    """What comes before anything that a check can have noticed."""
    if not run.returned:
        cause = crashes.crash(run, manifest)
        if cause.kind is Kind.RAISED and evidence.topic is Topic.ERROR and run.failure_dealt:
            return cause._replace(message=f"{cause.message} The caller expected {evidence.wanted_error}.")
        return cause
    return (None if run.failure_dealt else crashes.worker_died(run)) or results.never_awaited(run)


def _cause_by_topic(run: Run, evidence: Evidence) -> Cause | None:
    last = evidence.measurements[-1] if evidence.measurements else None
    failed = last if last and not last.passed else None
    match evidence.topic:
        case Topic.RESULT if evidence.compared:
            left, right = evidence.compared
            if run.value is left or run.value is right:
                return results.wrong_result(run, run.value, right if run.value is left else left)
        case Topic.ERROR:
            return results.error_swallowed(run, evidence.wanted_error)
        case Topic.WORK_ORDER:
            message = f"The {plural(noun_of(run))} were not started in the order given."
            return timing.repeated_work(run) or Cause(Kind.WRONG_ORDER, message, where_caller_waits(run))
        case Topic.REPEATS:
            return timing.repeated_work(run) or Cause(Kind.REPEATED_WORK, "Work was given up and started again.")
        case Topic.STALL:
            return timing.loop_blocked(run, longer_than=0)
        case Topic.PROCESSES:
            return timing.too_many_processes(run)
        case Topic.ELAPSED if failed:
            return timing.repeated_work(run) or timing.too_slow(run, failed.bound)
        case Topic.SHORTEST_REST | Topic.LONGEST_REST if failed:
            return timing.repeated_work(run) or timing.wrong_rest(run, failed)
        case Topic.AT_ONCE | Topic.THREADS | Topic.CHILDREN | Topic.CHILDREN_LEFT | Topic.WAKEUPS if failed:
            return resources.out_of_bounds(run, evidence.topic, failed)
        case Topic.LATE_STARTS:
            if failed:
                return timing.cancel_ignored(run, failed.value)
            message = "Your code had finished, or not begun, when it was to be cancelled."
            return timing.loop_blocked(run) or Cause(Kind.WRONG_RESULT, message)
    return None


def _source_lines(places: list[Place] | None, manifest: Manifest, submission: Submission) -> list[SourceLine]:
    """Places that are not in the student's files are dropped, and so are repeats of one line."""
    found: list[SourceLine] = []
    for place in (places or [])[-20:]:
        name = submission.name if place.file == manifest.file else place.file
        lines = submission.files.get(name, b"").splitlines()
        if lines and place.line >= 1:
            number = min(place.line, len(lines))  # an error at the end of the file lies past its last line
            line = SourceLine(name, number, lines[number - 1].decode("utf-8-sig", "replace").strip()[:LONGEST_CODE])
            if line not in found[-1:]:
                found.append(line)
    return found
