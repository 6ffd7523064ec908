"""A hint for each kind of finding. A manifest's `hints` take their place."""

from grader.result import Kind

HINTS = {
    Kind.MISSING: "Keep the names that the stub uses: the grader calls your code by them.",
    Kind.SYNTAX_ERROR: "Run the file with Python, which points at the spot.",
    Kind.FORBIDDEN_IMPORT: "Check the spelling, and the lesson's list of what you may import.",
    Kind.EXITED: 'Return your result. Code for trying things out belongs under `if __name__ == "__main__":`.',
    Kind.UNPICKLABLE: "Another process gets a function by its name. Could it import yours by name?",
    Kind.RAISED: "Start at the last of your own lines. What did it assume about its input, or about time?",
    Kind.DEADLOCK: "For each line that waits, ask who would end that wait, and what they are doing now.",
    Kind.LIMIT: "Look for a loop or a wait that never ends, or something that grows without bound.",
    Kind.NEVER_AWAITED: "Calling a function that runs later only hands you a promise. What collects on it?",
    Kind.WRONG_ORDER: "Work finishes in another order than it starts. Which of the two does your result follow?",
    Kind.WRONG_RESULT: "Compare what you return with what the stub returned: the type, the length, each item.",
    Kind.ERROR_SWALLOWED: "Follow a failure from where it happens. Who sees it, and who never asks?",
    Kind.REPEATED_WORK: "Do each piece of work once and keep its result.",
    Kind.LOOP_BLOCKED: "The loop serves others only at an `await`. Where could this call wait instead?",
    Kind.SEQUENTIAL: "Starting work and waiting for it are two steps. When does each need to happen?",
    Kind.ONE_PROCESS: "The threads of one process take turns at running Python. What gets a core of its own?",
    Kind.TOO_FEW_AT_ONCE: "Something caps how much runs at once. Did you choose that cap, or is it a default?",
    Kind.TOO_MANY_PROCESSES: "A worker can do more than one job. How many can really run at once?",
    Kind.TOO_MANY_AT_ONCE: "Something has to say no. What does work wait for before it may start?",
    Kind.TOO_MANY_THREADS: "One thread can wait for many things, if it waits for all of them in one call.",
    Kind.CHILD_LEFT: "Whoever starts a process ends it and waits for it, also when something goes wrong.",
    Kind.SPINNING: "Sleep until there is something to do, and let whatever has news wake you.",
    Kind.UNBALANCED: "Shares that are fixed in advance can be unequal. When should a worker get its next job?",
    Kind.NEEDLESS_WAIT: "Look for gaps in the timeline. Wait for the work itself, not for a length of time.",
    Kind.PAUSE_SKIPPED: "The rest is part of the task. It has to happen, without holding up anyone else.",
    Kind.PAUSE_TOO_LONG: "Count the waits between the end of one piece of work and the start of the next.",
    Kind.CANCEL_IGNORED: "Cancellation arrives at an `await`. It cannot stop a thread, and it can be caught.",
}
