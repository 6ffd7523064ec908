"""Calls that did not return."""

import re

from grader.course.manifest import Manifest
from grader.grading.diagnosis.cause import HERE, Cause, longest_wait, where_threads_wait
from grader.grading.diagnosis.results import never_awaited
from grader.grading.execution import Execution
from grader.inside.protocol.reports import Error
from grader.kinds import Kind

_GUARD_HINT = 'This ran before your function was called. To try things out, use `if __name__ == "__main__":`.'
_WORKER_HINT = (
    "An exception ends only the thread, task or process that it is raised in. Catch it there, and pass it on."
)
_SLIPS = {
    "NameError": "This name is not defined here. Check its spelling, your imports, and any `global` that it needs.",
    "NotImplementedError": "This part is still the stub's. Write it first.",
    "ImportError": "Check the spelling of the module, and of the name that you import from it.",
}
_SIGKILL = -9
_PICKLING = re.compile(r"[Cc]an(no|')t (pickle|get local object|get attribute)")


def worker_died(execution: Execution) -> Cause | None:
    """An exception that nobody caught, in a thread, a process, a task or a callback of the student's."""
    # One at a line of the student's comes first. A task's is noticed only when garbage is collected, if at all.
    for notice in sorted(execution.notices, key=lambda notice: not (notice.error and notice.error.stack)):
        if (error := notice.error) and notice.subject != "operation" and not error.driver_line:
            detail = f": {error.message.rstrip('.')}" if error.message else ""
            message = f"{error.name} ended a {notice.subject} of yours{HERE}{detail}."
            return Cause(Kind.RAISED, message, error.stack, hint=_hint_for(error))
    return None


def crash(execution: Execution, manifest: Manifest) -> Cause:
    cause = _crash(execution, manifest)
    if execution.trace.began is None and cause.kind in (Kind.RAISED, Kind.DEADLOCK, Kind.LIMIT):
        return cause._replace(hint=cause.hint or _GUARD_HINT)
    if cause.kind in (Kind.DEADLOCK, Kind.LIMIT) and (death := worker_died(execution)):
        if not death.stack:
            return cause._replace(message=f"{cause.message} {death.message.replace(HERE, '')}")
        message = f"{death.message} After that, the rest of your code waited for it in vain."
        return death._replace(message=message, other_threads=(cause.stack or [])[-1:], hint=death.hint or _WORKER_HINT)
    if cause.kind is Kind.DEADLOCK and (forgotten := never_awaited(execution)):
        return forgotten
    if execution.trace.detail == "cpu" and manifest.work and execution.staged and not execution.calls:
        return cause._replace(message=f"{cause.message} It had not called {manifest.work[0]} on any input.")
    return cause


def _hint_for(error: Error) -> str:
    """A simple slip needs no advice about the exercise's topic."""
    return next((_SLIPS[name] for name in error.types if name in _SLIPS), "")


def _crash(execution: Execution, manifest: Manifest) -> Cause:
    trace, error = execution.trace, execution.error
    importing = " while it was being imported" if trace.began is None else ""
    last_stack, others = where_threads_wait(execution)
    unpicklable = next((notice.subject for notice in execution.notices if notice.kind == "unpicklable"), None)
    if execution.outcome and execution.outcome.kind == "missing":
        return Cause(Kind.MISSING, f"Your file does not define {str(execution.outcome.value)[:100]}.")
    if error:
        return _raised(error, manifest, importing, unpicklable)
    if trace.ending == "deadlock":
        if unpicklable:
            return _unpicklable(unpicklable)._replace(stack=last_stack)
        message = f"Your code waits{HERE} for something that can never happen{importing}."
        return Cause(Kind.DEADLOCK, message, last_stack, others)
    if trace.ending == "limit":
        if trace.detail == "quiet":
            quiet = execution.duration - execution.limits.quiet_seconds, execution.duration
            last_stack = longest_wait(execution, [quiet])[0] or last_stack
        return Cause(Kind.LIMIT, _limit(execution, manifest, importing), last_stack, others)
    if trace.ending == "exited" and any(
        call.fate == "crashes" and execution.duration - call.end < 0.1 for call in execution.calls
    ):
        message = f"One {execution.noun} crashed its process, and that was the caller's own, so all was lost."
        return Cause(Kind.EXITED, message, hint="A crash ends its whole process. Run this work in another process.")
    if trace.ending == "exited":
        return _exited(int(trace.detail), importing)
    return Cause(Kind.LIMIT, "Your code interfered with the grader's own connection, so the call was stopped.")


def raised_by_submission(error: Error, manifest: Manifest) -> Cause:
    return _raised(error, manifest, "", None)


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
    if error.driver_line:
        message = f"The exercise's driver could not go on with what your code did{detail} ({error.name})."
        return Cause(
            Kind.WRONG_RESULT, message, hint="Check that your names, arguments and results are those of the stub."
        )
    return Cause(
        Kind.RAISED, f"Your code raised {error.name}{HERE}{importing}{detail}.", error.stack, hint=_hint_for(error)
    )


def _unpicklable(reason: str) -> Cause:
    return Cause(Kind.UNPICKLABLE, f"Something could not be sent to another process{HERE}: {reason}.")


def _exited(status: int, importing: str) -> Cause:
    if status == _SIGKILL:
        return Cause(Kind.LIMIT, f"Your process was killed{importing}, as happens when memory runs out.")
    how = f"with status {status}" if status >= 0 else f"on signal {-status}"
    return Cause(Kind.EXITED, f"Your process ended {how}{importing}, without returning a result.")


def _limit(execution: Execution, manifest: Manifest, importing: str) -> str:
    limits, which = execution.limits, execution.trace.detail
    if which == "not-tried":
        return "This check could not be tried: earlier ones used up the time for the whole exercise."
    if which in ("cpu", "steps") and limits.cpu_seconds != manifest.limits.cpu_seconds:
        return f"This check could not be tried in full: after an earlier call ran away, it was stopped early{HERE}."
    reason = {
        "cpu": f"it had used {limits.cpu_seconds:g} s of real CPU time",
        "endless": "it was going round a loop that nothing could end",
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
