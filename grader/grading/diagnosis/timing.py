"""Calls that were right, but did their work at the wrong times."""

from itertools import pairwise

from grader.grading.diagnosis.cause import HERE, Cause, longest_wait, noun_of, where_caller_waits
from grader.grading.run import Run
from grader.inside.settings import CORES
from grader.result import Kind, Measurement
from grader.wording import count, plural

NOTICEABLE_STALL = 0.04  # above the pauses that a spinner is charged


def loop_blocked(run: Run, longer_than: float = NOTICEABLE_STALL, victims: str = "Other clients") -> Cause | None:
    start, end = max(run.stalls, key=lambda stall: stall[1] - stall[0], default=(0, 0))
    if (length := end - start) <= longer_than:
        return None
    stack, spent = longest_wait(run, [(start, end)])
    share = f", {spent:.2f} s of it" if stack and spent < length * 0.95 else ""
    culprit = f" by {stack[-1].calling}" if stack and stack[-1].calling else ""
    message = f"The loop was blocked for {length:.2f} s{share}{culprit}{HERE}. {victims} waited."
    return Cause(Kind.LOOP_BLOCKED, message, stack)


def repeated_work(run: Run) -> Cause | None:
    """Trying again after a failure is not a repeat."""
    done = [piece.key for piece in run.pieces if piece.fate == "answers"]
    if len(done) == len(set(done)):
        return None
    message = f"{count(len(done), noun_of(run))} ran where {len(set(done))} would do: the same work was done again."
    return Cause(Kind.REPEATED_WORK, message, where_caller_waits(run))


def too_many_processes(run: Run) -> Cause:
    processes = count(len({piece.process for piece in run.pieces}), "process")
    message = (
        f"The {plural(noun_of(run))} ran in {processes}, on {CORES} cores: extra ones cost memory and gain nothing."
    )
    return Cause(Kind.TOO_MANY_PROCESSES, message, where_caller_waits(run))


def too_slow(run: Run, allowed: float) -> Cause:
    nouns, stack, total = plural(noun_of(run)), where_caller_waits(run), len(run.pieces)
    at_once, processes_at_once, busy = run.overlap
    on_cores = any(task.kind == "job" for task in run.tasks.values())
    # If a single stall held work that overlapped within it, freeing the loop would gain nothing.
    harmless = at_once > 1 and len(run.stalls) == 1 and run.stalls[0][1] - run.stalls[0][0] >= busy
    if not harmless and (blocked := loop_blocked(run, victims="All other tasks")):
        return blocked
    if total > 1 and at_once == 1:
        message = f"The {total} {nouns} ran one after another: your code waited{HERE} for each to end."
        return Cause(Kind.SEQUENTIAL, message, stack)
    if on_cores and total > 1 and processes_at_once == 1:
        message = f"The {nouns} overlapped, but within one process, so they took turns on one of {CORES} cores."
        return Cause(Kind.ONE_PROCESS, message, stack)
    if on_cores and processes_at_once < min(total, CORES):
        message = f"Only {processes_at_once} of the {CORES} cores ever had work at once; the others stood idle."
        return Cause(Kind.TOO_FEW_AT_ONCE, message, stack)
    if not on_cores and at_once < total:
        message = f"At most {at_once} of the {total} {nouns} were under way at once; the rest started later."
        return Cause(Kind.TOO_FEW_AT_ONCE, message, stack)
    if not on_cores or busy < allowed:
        idle_at = longest_wait(run, _gaps(run))[0] or stack
        return Cause(
            Kind.NEEDLESS_WAIT, f"The {nouns} overlapped, but your code also waited for nothing{HERE}.", idle_at
        )
    if processes_at_once > CORES:
        return too_many_processes(run)
    return Cause(Kind.UNBALANCED, f"Some cores stood idle while {nouns} were still queued behind a long one.", stack)


def wrong_rest(run: Run, rest: Measurement) -> Cause:
    noun = noun_of(run)
    stack = longest_wait(run, [(first.end, then.start) for first, then in pairwise(run.pieces)])[0]
    was = f"The rest between two {plural(noun)} was {rest.value:.2f} s"
    if rest.value > rest.bound:
        return Cause(Kind.PAUSE_TOO_LONG, f"{was}, more than the {rest.bound:g} s allowed.", stack)
    if run.overlap.most > 1:
        return Cause(Kind.PAUSE_SKIPPED, f"One {noun} started before the last had ended, with no rest between.")
    return Cause(Kind.PAUSE_SKIPPED, f"{was}, short of the {rest.bound:g} s required.", stack)


def cancel_ignored(run: Run, late_starts: float) -> Cause:
    message = f"After the cancellation, {count(late_starts, f'more {noun_of(run)}')} started."
    return Cause(Kind.CANCEL_IGNORED, message, where_caller_waits(run))


def _gaps(run: Run) -> list[tuple[float, float]]:
    """The periods with no work under way."""
    gaps, busy_until = [], 0.0
    for piece in run.pieces:
        gaps.append((busy_until, piece.start))
        busy_until = max(busy_until, piece.end)
    return [(start, end) for start, end in [*gaps, (busy_until, run.duration)] if end > start]
