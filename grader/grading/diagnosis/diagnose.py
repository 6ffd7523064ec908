"""One finding for a failed check: the root cause, and never what follows from it."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from grader.course.manifest import Manifest
from grader.grading.blame import MARKER, stack_in
from grader.grading.describing import show_difference, without_secrets
from grader.grading.diagnosis import crashes, resources, results, timing
from grader.grading.diagnosis.cause import (
    HERE,
    Cause,
    CheckFailed,
    longest_wait,
    what_limits,
    where_caller_waits,
    where_caught,
    where_threads_wait,
)
from grader.grading.diagnosis.story import Telling, tell_deadlock, tell_race
from grader.grading.execution import Execution
from grader.grading.log import LoggedCall
from grader.grading.measure import Measure, Topic
from grader.grading.run import Evidence
from grader.grading.timeline import timeline_of
from grader.inside.protocol.process import Schedule
from grader.inside.protocol.reports import Place
from grader.kinds import Kind, general_kind
from grader.result import Finding, SourceLine, Story, StoryStep, Timeline
from grader.submission.files import Submission
from grader.wording import plural

MAX_MESSAGE, MAX_CODE, MAX_VALUE = 700, 200, 300
_GROUP_HINT = (
    "The caller expects the error itself, and not an ExceptionGroup, such as a TaskGroup raises. Raise the first of "
    "the group's `exceptions`."
)
_ORDER_HINT = (
    "Your code works in one order of its threads, tasks or processes, but not in another. Do not rely on the order."
)


def diagnose(
    evidence: Evidence, failure: AssertionError, manifest: Manifest, submission: Submission
) -> tuple[Finding, Timeline | None]:
    execution, lines = evidence.execution, partial(_source_lines, manifest=manifest, submission=submission)
    first_line = str(failure).partition("\n")[0]
    remark = "" if first_line.startswith("assert") else first_line
    cause = failure.cause if isinstance(failure, CheckFailed) else _suites_own(remark, manifest, execution)
    if execution:
        # With nothing else to go on, it was `not run.raised()` that failed.
        execution.error_was_wanted &= bool(cause) or evidence.topic is not Topic.ERROR
        cause = _mishap(execution, evidence, manifest) or _compared(
            cause or _cause_by_topic(execution, evidence), evidence, remark
        )
    cause = cause or Cause(Kind.WRONG_RESULT, MARKER.sub("", remark) or "The outcome is not what this check expects.")
    story = None
    if execution:
        cause, story = _with_story(_with_wrong_thread(cause, execution), execution, manifest, lines)
    stack = lines(cause.stack)
    finding = Finding(
        kind=cause.kind,
        message=_text(cause.message.replace(HERE, _at(stack), 1).replace(HERE, ""), MAX_MESSAGE),
        hint=cause.hint or hint_for(cause.kind, manifest),
        file=stack[-1].file if stack else submission.name,
        line=stack[-1].line if stack else None,
        stack=stack,
        other_threads=lines(cause.other_threads),
        scenario=_text(execution.scenario, MAX_VALUE) if execution and execution.trace.began is not None else "",
        actual=_text(cause.actual, MAX_VALUE),
        expected=_text(cause.expected, MAX_VALUE),
        story=story,
    )
    return finding, timeline_for(evidence, manifest, submission, cause.call)


def timeline_for(
    evidence: Evidence, manifest: Manifest, submission: Submission, blamed: LoggedCall | None = None
) -> Timeline | None:
    def source_of(stack: list[Place]) -> SourceLine | None:
        return next(iter(_source_lines(stack[-1:], manifest, submission)), None)

    return timeline_of(evidence.execution, evidence.measurements, blamed, source_of) if evidence.execution else None


def hint_for(kind: str, manifest: Manifest) -> str:
    own: dict[Any, str] = {**manifest.hints, **manifest.mistakes}
    return own.get(kind) or Kind(kind).hint


def _suites_own(remark: str, manifest: Manifest, execution: Execution | None) -> Cause | None:
    """From an assertion's message, such as "lost-update: Two deposits overlapped{at}."."""
    kind, _, message = remark.partition(": ")
    if kind not in manifest.mistakes and not general_kind(kind):
        return None
    cause = Cause(kind, MARKER.sub(HERE, message))
    if not execution:
        return cause
    if not (markers := list(MARKER.finditer(message))):
        return cause._replace(stack=_usual_place(kind, execution))
    causes = []
    for marker in markers:
        with suppress(ValueError):  # the message may quote a string of the student's that looks like a marker
            causes.append(_pointed(cause, marker, execution))
    return next((each for each in causes if each.stack), [*causes, cause][0])


def _pointed(cause: Cause, marker: re.Match[str], execution: Execution) -> Cause:
    match marker[1], (marker[2] or "").split(":"):
        case "call", [number] if number.isdigit() and int(number) < len(execution.calls):
            call = execution.calls[int(number)]
            return cause._replace(stack=call.stack, call=call)
        case "stack", [detail]:
            return cause._replace(stack=stack_in(detail))
        case "waiting", [start, end]:
            return cause._replace(stack=longest_wait(execution, [(float(start), float(end))])[0])
        case "returned", _:
            return cause._replace(stack=execution.returned_at)
        case "raised", _:
            last = [event.stack for _, event in execution.events("raised")][-1:]
            return cause._replace(stack=next(iter(last), execution.error.stack if execution.error else []))
        case "caught", _:
            return cause._replace(stack=where_caught(execution))
        case "started", _:
            return cause._replace(stack=execution.launch_of(None) or execution.launch_of([0]))
        case "queue", _:
            return cause._replace(stack=next((event.stack for _, event in execution.events("queue")), []))
        case "limited", _:
            return cause._replace(stack=what_limits(execution, execution.overlap.most))
    if execution.trace.ending != "stopped":
        return cause._replace(stack=where_caller_waits(execution))
    stack, others = where_threads_wait(execution)
    here = f", while your code waited{HERE}" if stack and cause.kind == Kind.NO_REPLY else HERE
    return Cause(cause.kind, cause.message.replace(HERE, here, 1), stack, others)


def _usual_place(kind: str, execution: Execution) -> list[Place]:
    """For a general kind that a suite names without a marker."""
    if kind in (Kind.SEQUENTIAL, Kind.TOO_FEW_AT_ONCE):
        return what_limits(execution, execution.overlap.most)
    if kind in (Kind.ONE_PROCESS, Kind.TOO_MANY_PROCESSES, Kind.UNBALANCED):
        return where_caller_waits(execution)
    return where_caught(execution) if kind == Kind.ERROR_SWALLOWED else []


def _with_wrong_thread(cause: Cause, execution: Execution) -> Cause:
    """An event loop that another thread changes is not woken, so it hangs or goes on late."""
    events = execution.events("wrong-thread")
    if not events or cause.kind not in (Kind.DEADLOCK, Kind.LIMIT, Kind.NEEDLESS_WAIT):
        return cause
    message = f"Another thread changes a future of the event loop{HERE}, which does not wake the loop. "
    return cause._replace(
        message=message + cause.message.replace(HERE, ""),
        stack=events[0][1].stack,
        other_threads=(cause.stack or [])[-1:],
        hint="asyncio's objects are not thread-safe. From another thread, use `loop.call_soon_threadsafe`.",
    )


def _mishap(execution: Execution, evidence: Evidence, manifest: Manifest) -> Cause | None:
    """What comes before anything that a check can have noticed."""
    if not execution.ran_to_its_end:
        cause = crashes.crash(execution, manifest)
        if cause.kind is Kind.RAISED and evidence.topic is Topic.ERROR and execution.failure_dealt:
            cause = cause._replace(message=f"{cause.message} The caller expected {evidence.wanted_error}.")
            if execution.error and evidence.wanted_error in execution.error.types_in_group:
                return cause._replace(stack=execution.error.group_stack, hint=_GROUP_HINT)
        return cause
    return (None if execution.failure_dealt else crashes.worker_died(execution)) or results.never_awaited(execution)


def _cause_by_topic(execution: Execution, evidence: Evidence) -> Cause | None:
    last = evidence.measurements[-1] if evidence.measurements else None
    failed = last if last and not last.passed else None
    match evidence.topic:
        case Topic.RESULT if evidence.compared:
            left, right = evidence.compared
            if execution.value is left or execution.value is right:
                return results.wrong_result(execution, execution.value, right if execution.value is left else left)
        case Topic.ERROR:
            return results.error_swallowed(execution, evidence.wanted_error)
        case Topic.WORK_ORDER:
            message = f"The {plural(execution.noun)} were not started in the order given."
            return timing.repeated_work(execution) or Cause(Kind.WRONG_ORDER, message, where_caller_waits(execution))
        case Topic.REPEATS:
            return timing.repeated_work(execution) or timing.restarted_work(execution)
        case Topic.STALL:
            return timing.loop_blocked(execution, longer_than=0)
        case Topic.PROCESSES:
            return timing.too_many_processes(execution)
        case Topic.ELAPSED if failed:
            return timing.repeated_work(execution) or timing.too_slow(execution, failed.bound)
        case Topic.SHORTEST_REST | Topic.LONGEST_REST if failed:
            return timing.repeated_work(execution) or timing.wrong_rest(execution, failed)
        case Topic.AT_ONCE | Topic.THREADS | Topic.CHILDREN | Topic.CHILDREN_LEFT | Topic.WAKEUPS if failed:
            return resources.out_of_bounds(execution, evidence.topic, failed)
        case Topic.LATE_STARTS:
            if failed:
                return timing.cancel_ignored(execution, failed.value)
            message = "Your code had finished, or not begun, when it was to be cancelled."
            return timing.loop_blocked(execution) or Cause(Kind.WRONG_RESULT, message)
    return None


def _compared(cause: Cause | None, evidence: Evidence, remark: str) -> Cause | None:
    """With the two sides of a failed `==`. The result is the actual one, and else the left side is."""
    execution = evidence.execution
    if not execution or not evidence.compared or (cause and cause.actual):
        return cause
    actual, expected = evidence.compared
    if execution.returned and expected is execution.value and actual is not execution.value:
        actual, expected = expected, actual
    if isinstance(actual, Measure) or evidence.topic not in (Topic.RESULT, Topic.OWN):
        return cause
    cause = cause or Cause(Kind.WRONG_RESULT, MARKER.sub("", remark) or "The outcome is not what this check expects.")
    got, wanted = show_difference(actual, expected, execution)
    return cause._replace(actual=got, expected=wanted)


def _with_story(cause: Cause, execution: Execution, manifest: Manifest, lines: Any) -> tuple[Cause, Story | None]:
    is_deadlock = cause.kind in (Kind.DEADLOCK, Kind.LIMIT, Kind.NO_REPLY)
    telling = (tell_deadlock(execution) if is_deadlock else None) or tell_race(execution, cause.stack)
    reordered = execution.attempt.schedule != Schedule()
    own_hint = cause.hint or (cause.kind in manifest.mistakes and manifest.mistakes[cause.kind])
    if not telling or not telling.blamed:
        if not reordered:
            return cause, None
        message = f"{cause.message} This happens only in some orders of things that are ready at the same time."
        return cause._replace(message=message, hint=own_hint or ("" if is_deadlock else _ORDER_HINT)), None
    other = [telling.other] if telling.other else []
    here, there = _at(lines([telling.blamed])), _at(lines(other))
    summary = telling.summary.format(here, there)
    if telling.lines[-1].action == "wait" and cause.kind is Kind.DEADLOCK:
        cause = cause._replace(message=summary, stack=[telling.blamed], other_threads=other)
    elif cause.stack and not telling.is_proof and cause.kind not in (Kind.WRONG_ORDER, Kind.WRONG_RESULT):
        cause = cause._replace(message=f"{cause.message} {summary}", other_threads=[telling.blamed, *other])
    else:
        message = f"{cause.message.replace(HERE, _at(lines(cause.stack)), 1)} {summary}"
        cause = cause._replace(message=message, stack=[telling.blamed], other_threads=other)
    return cause._replace(hint=own_hint or ("" if is_deadlock else hint_for(Kind.RACE, manifest))), _story(
        telling, lines
    )


def _story(telling: Telling, lines: Any) -> Story:
    labels = {line.thread: line.label for line in reversed(telling.lines)}
    threads = list(dict.fromkeys(line.thread for line in telling.lines))
    locks = list(dict.fromkeys(lock for line in telling.lines for lock in line.holds))
    steps = [
        StoryStep(
            threads.index(line.thread),
            next(iter(lines([line.place] if line.place else [])), None),
            line.action,
            _text(line.subject, 80),
            _text(line.value, 80),
            _text(line.remark, 80),
            [f"lock {locks.index(lock) + 1}" for lock in line.holds],
        )
        for line in telling.lines
    ]
    return Story([_text(labels[thread], 60) or f"thread {at}" for at, thread in enumerate(threads, 1)], steps)


def _at(stack: list[SourceLine]) -> str:
    return f" at {stack[-1].file}:{stack[-1].line}" if stack else ""


def _text(text: str, room: int) -> str:
    """Without lone surrogates, which no report can carry."""
    text = without_secrets(text[: 4 * room]).encode(errors="replace").decode()
    return text if len(text) <= room else f"{text[: room - 3]}..."


def _source_lines(places: list[Place] | None, manifest: Manifest, submission: Submission) -> list[SourceLine]:
    """Places that are not in the student's files are dropped, and so are repeats of one line."""
    found: list[SourceLine] = []
    for place in (places or [])[-20:]:
        name = submission.name if place.file == manifest.file else place.file
        lines = submission.files.get(name, b"").splitlines()
        if lines and place.line >= 1:
            number = min(place.line, len(lines))  # an error at the end of the file lies past its last line
            line = SourceLine(name, number, lines[number - 1].decode("utf-8-sig", "replace").strip()[:MAX_CODE])
            if line not in found[-1:]:
                found.append(line)
    return found
