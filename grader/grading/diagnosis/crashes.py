"""Calls that did not return."""

import re

from grader.course.manifest import Manifest
from grader.grading.diagnosis.cause import HERE, Cause, noun_of
from grader.grading.run import Run
from grader.grading.testimony import Error, read_stack
from grader.result import Kind

_GUARD_HINT = 'This ran before your function was called. To try things out, use `if __name__ == "__main__":`.'
_SIGKILL = -9
_PICKLING = re.compile(r"[Cc]an(no|')t (pickle|get local object|get attribute)")


def worker_died(run: Run) -> Cause | None:
    """An exception that nobody caught, in a thread or process of the student's."""
    for notice in run.notices:
        if notice.error:
            error = notice.error
            message = f"A {notice.subject} of yours died of {error.name}{HERE}: {error.message.rstrip('.')}."
            return Cause(Kind.RAISED, message, error.stack)
    return None


def crash(run: Run, manifest: Manifest) -> Cause:
    cause = _crash(run, manifest)
    if run.trace.began is None and cause.kind in (Kind.RAISED, Kind.DEADLOCK, Kind.LIMIT):
        return cause._replace(hint=_GUARD_HINT)
    if cause.kind in (Kind.DEADLOCK, Kind.LIMIT) and (death := worker_died(run)):
        return cause._replace(message=f"{cause.message} {death.message.replace(HERE, '')}", other_threads=death.stack)
    if run.trace.detail == "cpu" and manifest.work and run.tasks and not run.pieces:
        return cause._replace(message=f"{cause.message} It had not called {manifest.work[0]} on any input.")
    return cause


def _crash(run: Run, manifest: Manifest) -> Cause:
    trace, error = run.trace, run.outcome.error
    importing = " while it was being imported" if trace.began is None else ""
    last_stack, others = read_stack(trace.last_stack), read_stack(trace.other_threads)
    unpicklable = next((notice.subject for notice in run.notices if notice.kind == "unpicklable"), None)
    if run.outcome.missing:
        return Cause(Kind.MISSING, f"Your file does not define {run.outcome.missing}.")
    if error:
        return _raised(error, manifest, importing, unpicklable)
    if trace.ending == "deadlock":
        if unpicklable:
            return _unpicklable(unpicklable)._replace(stack=last_stack)
        message = f"Your code waits{HERE} for something that can never happen{importing}."
        return Cause(Kind.DEADLOCK, message, last_stack, others)
    if trace.ending == "limit":
        return Cause(Kind.LIMIT, _limit(run, manifest, importing), last_stack, others)
    if trace.ending == "exited" and any(
        piece.fate == "crashes" and run.duration - piece.end < 0.1 for piece in run.pieces
    ):
        message = f"One {noun_of(run)} crashed its process, and that was the caller's own, so all was lost."
        return Cause(Kind.EXITED, message, hint="A crash takes its whole process along. Where is it safe to run this?")
    if trace.ending == "exited":
        return _exited(int(trace.detail), importing)
    return Cause(Kind.LIMIT, "Your code interfered with the grader's own connection, so the call was stopped.")


def _raised(error: Error, manifest: Manifest, importing: str, unpicklable: str | None) -> Cause:
    if error.in_source:
        return Cause(Kind.SYNTAX_ERROR, f"Python cannot read your code{HERE}: {error.message}.", error.stack)
    if "null bytes" in error.message and importing:
        return Cause(Kind.SYNTAX_ERROR, "Python cannot read your file, which is not text in UTF-8. Save it so.")
    if error.name == "ForbiddenImport":
        name = error.message.removeprefix("No module named ")
        allowed = ", ".join(["the standard library", *manifest.packages])
        message = f"{name} cannot be imported{HERE}: you may use {allowed} and your own files."
        return Cause(Kind.FORBIDDEN_IMPORT, message, error.stack)
    if "SystemExit" in error.types:
        return Cause(Kind.EXITED, f"Your code exited{HERE}{importing}, without returning a result.", error.stack)
    if "MemoryError" in error.types:
        return Cause(Kind.LIMIT, f"Your code ran out of memory{HERE}{importing}.", error.stack)
    if unpicklable or "PicklingError" in error.types or _PICKLING.search(error.message):
        return _unpicklable(unpicklable or error.message)._replace(stack=error.stack)
    detail = f": {error.message.strip().rstrip('.')}" if error.message.strip() else ""
    return Cause(Kind.RAISED, f"Your code raised {error.name}{HERE}{importing}{detail}.", error.stack)


def _unpicklable(reason: str) -> Cause:
    return Cause(Kind.UNPICKLABLE, f"Something could not be sent to another process{HERE}: {reason}.")


def _exited(status: int, importing: str) -> Cause:
    if status == _SIGKILL:
        return Cause(Kind.LIMIT, f"Your process was killed{importing}, as happens when memory runs out.")
    how = f"with status {status}" if status >= 0 else f"on signal {-status}"
    return Cause(Kind.EXITED, f"Your process ended {how}{importing}, without returning a result.")


def _limit(run: Run, manifest: Manifest, importing: str) -> str:
    limits, which = run.limits, run.trace.detail
    if which == "not-tried":
        return "This check could not be tried: earlier ones used up the time for the whole exercise."
    if which in ("cpu", "steps") and limits != manifest.limits:
        return f"This check could not be tried in full: after an earlier call ran away, it was stopped early{HERE}."
    reason = {
        "cpu": f"it had used {limits.cpu_seconds:g} s of real CPU time",
        "endless": "it was going round a loop in which nothing changes",
        "memory": f"it had used more than {limits.memory_mb} MB of memory",
        "threads": f"it had more than {limits.threads} threads and processes",
        "output": f"it had printed more than {limits.output_kb} kB",
        "time": f"it had run for {limits.simulated_seconds} s",
        "quiet": f"it had waited for {limits.quiet_seconds} s with no work under way",
        "steps": "it kept waking up without finishing",
        "work": "it had started thousands of requests or jobs",
        "connections": "it had thousands of connections open",
        "traffic": "it was flooding the server",
        "stuck": "it was neither working nor waiting for anything that could come",
    }[which]
    return f"Your code was stopped{HERE}{importing}: {reason}."
