"""Calls that were right, but did their work at the wrong times."""

from collections import Counter

from grader.grading.diagnosis.cause import HERE, Cause, count, noun_of, seconds, where_caller_waits
from grader.grading.run import Run
from grader.grading.testimony import read_stack
from grader.inside.settings import CORES, TICKS_PER_SECOND
from grader.result import Kind, Measurement

NOTICEABLE_STALL = TICKS_PER_SECOND // 25  # above the pauses that a spinner is charged


def loop_blocked(run: Run, longer_than: int = NOTICEABLE_STALL) -> Cause | None:
    stall = max(run.trace.stalls, key=lambda stall: stall.end - stall.start, default=None)
    if stall is None or (length := stall.end - stall.start) <= longer_than:
        return None
    stack = read_stack(stall.stack)
    culprit = f" by {stack[-1].calling}" if stack and stack[-1].calling else ""
    share = f", {seconds(stall.stack_ticks)} of it" if stack and stall.stack_ticks < length * 0.95 else ""
    message = f"The loop was blocked for {seconds(length)}{share}{culprit}{HERE}. Other clients waited."
    return Cause(Kind.LOOP_BLOCKED, message, stack)


def repeated_work(run: Run) -> Cause | None:
    if len(run.work) == len(distinct := {work.key for work in run.work}):
        return None
    noun = noun_of(run)
    message = f"{count(len(run.work), noun)} ran where {len(distinct)} would do: the same work was done again."
    return Cause(Kind.REPEATED_WORK, message, where_caller_waits(run))


def too_many_processes(run: Run) -> Cause:
    processes = count(len({work.process for work in run.work}), "process")
    message = f"The jobs ran in {processes}, on {CORES} cores: the extra ones cost memory and gain nothing."
    return Cause(Kind.TOO_MANY_PROCESSES, message, where_caller_waits(run))


def too_slow(run: Run, allowed: float) -> Cause:
    noun, stack, total = noun_of(run), where_caller_waits(run), len(run.work)
    at_once, processes_at_once, busy = _overlap(run)
    if total > 1 and at_once == 1:
        message = f"The {total} {noun}s ran one after another: your code waited{HERE} for each to end."
        return Cause(Kind.SEQUENTIAL, message, stack)
    if noun == "job" and total > 1 and processes_at_once == 1:
        message = f"The jobs overlapped, but within one process, so they took turns on one of {CORES} cores."
        return Cause(Kind.ONE_PROCESS, message, stack)
    if noun == "job" and processes_at_once < min(total, CORES):
        message = f"At most {processes_at_once} processes had a job at once, so the other cores of {CORES} stood idle."
        return Cause(Kind.TOO_FEW_AT_ONCE, message, stack)
    if noun == "request" and at_once < total:
        message = f"At most {at_once} of the {total} requests were under way at once; the rest queued."
        return Cause(Kind.TOO_FEW_AT_ONCE, message, stack)
    if noun == "request" or busy < allowed * TICKS_PER_SECOND:
        message = f"The {noun}s overlapped, but your code also spent time waiting for nothing{HERE}."
        return Cause(Kind.NEEDLESS_WAIT, message, stack)
    if processes_at_once > CORES:
        return too_many_processes(run)
    return Cause(Kind.UNBALANCED, "Some cores stood idle while jobs were still queued behind a long one.", stack)


def wrong_rest(run: Run, rest: Measurement) -> Cause:
    noun, stack = noun_of(run), where_caller_waits(run)
    if rest.value > rest.bound:
        message = f"The rest between two {noun}s was {rest.value:.2f} s, more than the {rest.bound:g} s allowed."
        return Cause(Kind.PAUSE_TOO_LONG, message, stack)
    if rest.value < 0:
        return Cause(Kind.PAUSE_SKIPPED, f"A {noun} started before the last had ended, with no rest between.", stack)
    message = f"The rest between two {noun}s was {rest.value:.2f} s, short of the {rest.bound:g} s required."
    return Cause(Kind.PAUSE_SKIPPED, message, stack)


def cancel_ignored(run: Run, late_starts: int) -> Cause:
    message = f"After the cancellation, {count(late_starts, f'more {noun_of(run)}')} started."
    return Cause(Kind.CANCEL_IGNORED, message, where_caller_waits(run))


def _overlap(run: Run) -> tuple[int, int, int]:
    """The most work at once, the most processes with work at once, and the ticks in which any was under way."""
    changes = [(work.start, 1, work.process) for work in run.work]
    changes += [(run.end_of(work), -1, work.process) for work in run.work]
    running: Counter[int] = Counter()
    most = most_processes = busy = last = 0
    for moment, change, process in sorted(changes):  # at one moment, ends sort before starts
        busy += moment - last if running.total() else 0
        running[process] += change
        last = moment
        most, most_processes = max(most, running.total()), max(most_processes, len(+running))
    return most, most_processes, busy
