"""The general kinds of finding. All that the grader says about a kind is defined here."""

from enum import StrEnum
from typing import Self


class Kind(StrEnum):
    """In the order in which a student should fix them."""

    heading: str  # for pages, and for the table in docs/findings.md
    hint: str  # a manifest's `hints` take its place
    topic: str  # what a class that makes this mistake needs to hear again

    def __new__(cls, id: str, heading: str = "", hint: str = "", topic: str = "") -> Self:
        kind = str.__new__(cls, id)
        kind._value_, kind.heading, kind.hint, kind.topic = id, heading, hint, topic
        return kind

    MISSING = (
        "missing",
        "The file or function is missing",
        "The grader calls your code by the names that the stub uses. Keep those names.",
        "Keeping the names that the stub uses.",
    )
    SYNTAX_ERROR = (
        "syntax-error",
        "Python cannot read the code",
        "Run the file with Python. It shows where the error is.",
        "Running the grader before handing in.",
    )
    FORBIDDEN_IMPORT = (
        "forbidden-import",
        "An import is not available",
        "Check the spelling, and the lesson's list of what you may import.",
        "Which packages the exercise allows.",
    )
    EXITED = (
        "exited",
        "The program exits without a result",
        'Return your result. Put code for trying things out under `if __name__ == "__main__":`.',
        "Returning a value, and guarding code that tries it out.",
    )
    UNPICKLABLE = (
        "unpicklable",
        "Work cannot be sent to another process",
        "Another process finds a function by its name. Use a function from the top level of your file, not a lambda.",
        "A pool pickles functions by name, so lambdas and closures fail.",
    )
    RAISED = (
        "raised",
        "The code raises an exception",
        "Read the exception's message, and then the last of your own lines above. Which values can it get?",
        "Reading a traceback, and trying the edge cases.",
    )
    DEADLOCK = (
        "deadlock",
        "The code waits for ever",
        "A wait never ends. For each line that waits, find who should end that wait, and what they are doing now.",
        "Who ends each wait, and the order in which locks are taken.",
    )
    LIMIT = (
        "limit",
        "The code runs into a limit",
        "Look for a loop or a wait that never ends, or for something that keeps growing.",
        "How loops and waits end, and what grows without bound.",
    )
    NEVER_AWAITED = (
        "never-awaited",
        "A result is never waited for",
        "This call returns a coroutine or a future. Await it, or call `.result()`.",
        "Coroutines and futures have to be waited for.",
    )
    RACE = (
        "race",
        "Threads that overlap give a wrong result",
        "Another thread can run between any two of your steps. Hold one lock from the first read to the last write.",
        "Critical sections: the read, the decision and the write go under one lock.",
    )
    WRONG_ORDER = (
        "wrong-order",
        "Results come in the wrong order",
        "Work finishes in another order than it starts. Put each result in the place of its input.",
        "Work finishes in another order than it starts.",
    )
    WRONG_RESULT = (
        "wrong-result",
        "The result is wrong",
        "Compare your result with what the lesson asks for: the type, the length, and each item.",
        "What the function has to return.",
    )
    ERROR_SWALLOWED = (
        "error-swallowed",
        "An error is swallowed",
        "The exception is lost on its way to the caller. Find where it is caught, or whose result is never asked for.",
        "How an exception gets from a task to its caller.",
    )
    NO_REPLY = (
        "no-reply",
        "A client gets no reply",
        "The server did not serve this client. Find what it was waiting for at that time.",
        "Serving each connection without waiting for the others.",
    )
    REPEATED_WORK = (
        "repeated-work",
        "Work is done more than once",
        "Do each piece of work once, and keep its result.",
        "Starting each piece once and keeping its result.",
    )
    LOOP_BLOCKED = (
        "loop-blocked",
        "The event loop is blocked",
        "The loop serves others only at an `await`. Use a call that you can await, or run this one in a thread.",
        "Blocking calls and long computations go off the loop.",
    )
    SEQUENTIAL = (
        "sequential",
        "Work runs one piece at a time",
        "Your code waits for each piece before it starts the next. Start them all first, and then wait.",
        "Starting all the work before waiting for any of it.",
    )
    ONE_PROCESS = (
        "one-process",
        "CPU work stays in one process",
        "The threads of one process take turns at running Python. Use several processes to use several cores.",
        "Threads share the GIL; processes get their own cores.",
    )
    TOO_FEW_AT_ONCE = (
        "too-few-at-once",
        "Too little runs at once",
        "Something limits how much runs at once. Check the size of your pool, which has a default.",
        "Pool sizes, connection limits and their defaults.",
    )
    TOO_MANY_PROCESSES = (
        "too-many-processes",
        "Too many processes are started",
        "One worker can do many jobs. Start a few workers once, and reuse them.",
        "A pool reuses a few workers for many jobs.",
    )
    TOO_MANY_AT_ONCE = (
        "too-many-at-once",
        "A limit on concurrency is passed",
        "Limit how many tasks start at once, with a semaphore or a fixed number of workers.",
        "Semaphores, and pools of a fixed size.",
    )
    TOO_MANY_THREADS = (
        "too-many-threads",
        "More threads than allowed",
        "One thread can wait for many things, if it waits for all of them in one call.",
        "Waiting for many things in one thread.",
    )
    CHILD_LEFT = (
        "child-left",
        "A child process is left behind",
        "End each process that you start, and wait for it. Do this after an exception too.",
        "Ending and reaping children on every path.",
    )
    SPINNING = (
        "spinning",
        "Waiting by polling",
        "Your code keeps checking for news. Use a call that blocks until there is some.",
        "Blocking until there is news.",
    )
    UNBALANCED = (
        "unbalanced",
        "Work is shared out unevenly",
        "Shares that are fixed in advance can be unequal. Give a worker its next job when it is free.",
        "Handing out jobs as workers come free.",
    )
    NEEDLESS_WAIT = (
        "needless-wait",
        "Time is spent waiting for nothing",
        "Look for gaps in the timeline. Wait for the work itself, and not for a length of time.",
        "Waiting for the work, not for a length of time.",
    )
    PAUSE_SKIPPED = (
        "pause-skipped",
        "A required pause is cut short",
        "The pause is part of the task. Keep it, in a way that does not block others.",
        "Making a pause non-blocking without removing it.",
    )
    PAUSE_TOO_LONG = (
        "pause-too-long",
        "A pause lasts too long",
        "Add up the waits between the end of one piece of work and the start of the next.",
        "How waits add up between two pieces of work.",
    )
    CANCEL_IGNORED = (
        "cancel-ignored",
        "Cancellation is ignored",
        "Cancellation is an exception at an `await`, which your code must let through. It cannot stop a thread, so a "
        "thread has to check a flag right before each piece of work.",
        "Cancellation arrives at an await and stops no thread.",
    )


_KINDS: dict[str, Kind] = {kind.value: kind for kind in Kind}


def general_kind(id: str) -> Kind | None:
    return _KINDS.get(id)


def heading_of(id: str) -> str:
    """An exercise's own kinds are named so that they read as they are."""
    return _KINDS[id].heading if id in _KINDS else id.replace("-", " ").capitalize()


def topic_of(id: str) -> str:
    return _KINDS[id].topic if id in _KINDS else "The lesson of this exercise."
