"""Calls that were right, but did their work at the wrong times."""

from itertools import pairwise

from grader.grading.diagnosis.cause import HERE, Cause, longest_wait, what_limits, where_caller_waits
from grader.grading.execution import Execution
from grader.inside.settings import CORES
from grader.kinds import Kind
from grader.result import Measurement
from grader.wording import count, plural

NOTICEABLE_STALL = 0.04  # above the pauses that a spinner is charged


def loop_blocked(
    execution: Execution, longer_than: float = NOTICEABLE_STALL, victims: str = "Other clients"
) -> Cause | None:
    start, end = max(execution.stalls, key=lambda stall: stall[1] - stall[0], default=(0, 0))
    if (length := end - start) <= longer_than:
        return None
    stack, spent = longest_wait(execution, [(start, end)])
    share = f", {spent:.2f} s of it" if stack and spent < length * 0.95 else ""
    culprit = f" by {stack[-1].calling}" if stack and stack[-1].calling else ""
    message = f"The loop was blocked for {length:.2f} s{share}{culprit}{HERE}. {victims} waited."
    return Cause(Kind.LOOP_BLOCKED, message, stack)


def repeated_work(execution: Execution) -> Cause | None:
    """Trying again after a failure is not a repeat."""
    done = [call.key for call in execution.calls if call.fate == "answers" and call.service is None]
    if len(done) == len(set(done)):
        return None
    message = f"{count(len(done), execution.noun)} ran where {len(set(done))} would do: the same work was done again."
    return _second_try(execution, message)


def restarted_work(execution: Execution) -> Cause:
    return _second_try(execution, "Some work was started a second time.")


def _second_try(execution: Execution, message: str) -> Cause:
    first = {call.key: call for call in reversed(execution.calls)}
    again = next((call for call in execution.calls if call is not first[call.key]), None)
    return Cause(Kind.REPEATED_WORK, message, (again and again.stack) or where_caller_waits(execution), call=again)


def too_many_processes(execution: Execution) -> Cause:
    processes = count(len({call.process for call in execution.calls}), "process")
    message = (
        f"The {plural(execution.noun)} ran in {processes}, on {CORES} cores: extra ones cost memory and gain nothing."
    )
    return Cause(Kind.TOO_MANY_PROCESSES, message, where_caller_waits(execution))


def too_slow(execution: Execution, allowed: float) -> Cause:
    nouns, stack = plural(execution.noun), where_caller_waits(execution)
    total = sum(call.end > call.start for call in execution.calls)
    at_once, processes_at_once, busy = execution.overlap
    on_cores = any(staged.task.kind == "job" for staged in execution.staged.values())
    # If a single stall held work that overlapped within it, freeing the loop would gain nothing.
    harmless = at_once > 1 and len(execution.stalls) == 1 and execution.stalls[0][1] - execution.stalls[0][0] >= busy
    if not harmless and (blocked := loop_blocked(execution, victims="All other tasks")):
        return blocked
    if total > 1 and at_once == 1:
        message = f"The {total} {nouns} ran one after another: your code waited{HERE} for each to end."
        return Cause(Kind.SEQUENTIAL, message, what_limits(execution, 1))
    if on_cores and total > 1 and processes_at_once == 1:
        message = f"The {nouns} overlapped, but within one process, so they took turns on one of {CORES} cores."
        return Cause(Kind.ONE_PROCESS, message, stack)
    if on_cores and processes_at_once < min(total, CORES):
        message = f"Only {processes_at_once} of the {CORES} cores ever had work at once; the others stood idle."
        return Cause(Kind.TOO_FEW_AT_ONCE, message, what_limits(execution, processes_at_once))
    if not on_cores and at_once < total:
        message = f"At most {at_once} of the {total} {nouns} were under way at once; the rest started later."
        return Cause(Kind.TOO_FEW_AT_ONCE, message, what_limits(execution, at_once))
    if not on_cores or busy < allowed:
        idle_at = longest_wait(execution, _gaps(execution))[0] or stack
        return Cause(
            Kind.NEEDLESS_WAIT, f"The {nouns} overlapped, but your code also waited for nothing{HERE}.", idle_at
        )
    if processes_at_once > CORES:
        return too_many_processes(execution)
    return Cause(Kind.UNBALANCED, f"Some cores stood idle while {nouns} were still queued behind a long one.", stack)


def wrong_rest(execution: Execution, rest: Measurement) -> Cause:
    noun = execution.noun
    stack = longest_wait(execution, [(first.end, then.start) for first, then in pairwise(execution.calls)])[0]
    was = f"The rest between two {plural(noun)} was {rest.value:.2f} s"
    if rest.value > rest.bound:
        return Cause(Kind.PAUSE_TOO_LONG, f"{was}, more than the {rest.bound:g} s allowed.", stack)
    if execution.overlap.most > 1:
        return Cause(Kind.PAUSE_SKIPPED, f"One {noun} started before the last had ended, with no rest between.")
    return Cause(Kind.PAUSE_SKIPPED, f"{was}, short of the {rest.bound:g} s required.", stack)


def cancel_ignored(execution: Execution, late_starts: float) -> Cause:
    message = f"After the cancellation, {count(late_starts, f'more {execution.noun}')} started."
    return Cause(Kind.CANCEL_IGNORED, message, where_caller_waits(execution))


def _gaps(execution: Execution) -> list[tuple[float, float]]:
    """The periods with no work under way."""
    gaps, busy_until = [], 0.0
    for call in execution.calls:
        gaps.append((busy_until, call.start))
        busy_until = max(busy_until, call.end)
    return [(start, end) for start, end in [*gaps, (busy_until, execution.duration)] if end > start]
