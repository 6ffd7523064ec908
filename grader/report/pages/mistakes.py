"""Each kind of mistake in plain words, and what a class that makes it needs to hear again."""

from typing import NamedTuple

from grader.result import Kind


class Wording(NamedTuple):
    name: str
    reteach: str


def wording_of(kind: str) -> Wording:
    """An exercise's own kinds are named so that they read as they are."""
    return WORDING.get(kind) or Wording(kind.replace("-", " ").capitalize(), "The lesson of this exercise.")


WORDING: dict[str, Wording] = {
    Kind.TOO_MANY_AT_ONCE: Wording("A limit on concurrency is passed", "Semaphores, and pools of a fixed size."),
    Kind.TOO_MANY_THREADS: Wording("More threads than allowed", "Waiting for many things in one thread."),
    Kind.CHILD_LEFT: Wording("A child process is left behind", "Ending and reaping children on every path."),
    Kind.SPINNING: Wording("Waiting by polling", "Blocking until there is news."),
    Kind.MISSING: Wording("The file or function is missing", "Keeping the names that the stub uses."),
    Kind.SYNTAX_ERROR: Wording("Python cannot read the code", "Running the grader before handing in."),
    Kind.FORBIDDEN_IMPORT: Wording("An import is not available", "Which packages the exercise allows."),
    Kind.EXITED: Wording(
        "The program exits without a result", "Returning a value, and guarding code that tries it out."
    ),
    Kind.UNPICKLABLE: Wording(
        "Work cannot be sent to another process", "A pool pickles functions by name, so lambdas and closures fail."
    ),
    Kind.RAISED: Wording("The code raises an exception", "Reading a traceback, and trying the edge cases."),
    Kind.DEADLOCK: Wording("The code waits for ever", "Who ends each wait, and the order in which locks are taken."),
    Kind.LIMIT: Wording("The code runs into a limit", "How loops and waits end, and what grows without bound."),
    Kind.NEVER_AWAITED: Wording("A result is never waited for", "Coroutines and futures are promises, not results."),
    Kind.WRONG_ORDER: Wording("Results come in the wrong order", "Work finishes in another order than it starts."),
    Kind.WRONG_RESULT: Wording("The result is wrong", "What the function has to return."),
    Kind.ERROR_SWALLOWED: Wording("An error is swallowed", "How an exception gets from a task to its caller."),
    Kind.REPEATED_WORK: Wording("Work is done more than once", "Starting each piece once and keeping its result."),
    Kind.LOOP_BLOCKED: Wording("The event loop is blocked", "Blocking calls and long computations go off the loop."),
    Kind.SEQUENTIAL: Wording("Work runs one piece at a time", "Starting all the work before waiting for any of it."),
    Kind.ONE_PROCESS: Wording("CPU work stays in one process", "Threads share the GIL; processes get their own cores."),
    Kind.TOO_FEW_AT_ONCE: Wording("Too little runs at once", "Pool sizes, connection limits and their defaults."),
    Kind.TOO_MANY_PROCESSES: Wording("Too many processes are started", "A pool reuses a few workers for many jobs."),
    Kind.UNBALANCED: Wording("Work is shared out unevenly", "Handing out jobs as workers come free."),
    Kind.NEEDLESS_WAIT: Wording("Time is spent waiting for nothing", "Waiting for the work, not for a length of time."),
    Kind.PAUSE_SKIPPED: Wording("A required pause is cut short", "Making a pause non-blocking without removing it."),
    Kind.PAUSE_TOO_LONG: Wording("A pause lasts too long", "How waits add up between two pieces of work."),
    Kind.CANCEL_IGNORED: Wording("Cancellation is ignored", "Cancellation arrives at an await and stops no thread."),
}
