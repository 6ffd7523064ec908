"""What the submission's processes tell the host. The submission can forge these, so they only explain a verdict."""

from typing import Any, Literal, NamedTuple


class Place(NamedTuple):
    """A line of the student's. Stacks have the outermost place first."""

    file: str
    line: int
    function: str
    calling: str = ""


class Error(NamedTuple):
    types: list[str]  # its class, then the base classes
    message: str
    stack: list[Place]
    in_source: bool = False  # a syntax error in one of the student's files
    driver_line: int = 0  # if it was the driver's own line that raised
    types_in_group: list[str] = []  # noqa: RUF012 - of the first exception in an ExceptionGroup
    group_stack: list[Place] = []  # noqa: RUF012 - where that group was raised

    @property
    def name(self) -> str:
        return self.types[0] if self.types else "an exception"


class Outcome(NamedTuple):
    kind: Literal["returned", "raised", "missing"]
    value: Any = None  # packed; for "missing", the name that the module does not define
    error: Error | None = None
    place: Place | None = None  # of the last `return`


class Origin(NamedTuple):
    """Who made a call."""

    thread: str
    stack: list[Place]


class Requested(NamedTuple):
    """A connection to the judge's web server."""

    port: int
    origin: Origin


class Launched(NamedTuple):
    pid: int  # 0 for a thread
    stack: list[Place]
    is_program: bool = False  # and not just a fork


class Event(NamedTuple):
    """Something at a line of the student's that may explain a failure."""

    kind: Literal["operation", "raised", "caught", "timed-out", "queued", "polled", "pool", "queue", "wrong-thread"]
    stack: list[Place]
    detail: str = ""  # the exception's class, the pool's size, or the operation's position


class Waiting(NamedTuple):
    """Where the caller's thread or its main task is from now on."""

    stack: list[Place]
    loop_blocked: bool


class LoopRan(NamedTuple):
    """The caller's event loop has served another client."""


class Notice(NamedTuple):
    kind: Literal["never-awaited", "unpicklable", "raised", "breakpoint"]
    subject: str
    stack: list[Place] = []  # noqa: RUF012 - messages are never changed
    error: Error | None = None


class HeldLock(NamedTuple):
    lock: int
    since: Place


class ThreadState(NamedTuple):
    label: str  # the call that it makes
    stack: list[Place]
    wants: int | None = None  # the lock that it waits for
    holds: list[HeldLock] = []  # noqa: RUF012
    ended: bool = False


class Snapshot(NamedTuple):
    """The caller's thread comes first."""

    threads: list[ThreadState]


class Counts(NamedTuple):
    """What the judge cannot count on the real clock."""

    wakeups: int
    threads: int
    children: int
    children_left: int


# An access is `resource * MODES + mode`. To use one item of a container is to take an intention on all of it.
READ, WRITE, READ_PART, WRITE_PART, ACQUIRE, RELEASE = range(6)
MODES = 8
NO_SITE = 2**40  # of a step that is only described, and at which the turn cannot pass
CONFLICTS = {
    READ: {WRITE, WRITE_PART, ACQUIRE, RELEASE},
    WRITE: {READ, WRITE, READ_PART, WRITE_PART},
    READ_PART: {WRITE},
    WRITE_PART: {READ, WRITE},
    ACQUIRE: {READ, ACQUIRE, RELEASE},
    RELEASE: {READ},
}


class Detail(NamedTuple):
    """A step in words, for a schedule that is to be explained."""

    label: str  # the call that its thread makes
    place: Place | None
    verb: Literal["read", "write", "acquire", "release", "call"]
    subject: str
    value: str
    holds: list[HeldLock] = []  # noqa: RUF012 - by its thread


class Step(NamedTuple):
    thread: str  # "0" is a process's first thread, and "0.2" the second that it starts
    site: int  # equal for the steps of one place in the code
    accesses: list[int]
    after: list[int]  # the positions of earlier steps that made this one possible
    detail: Detail | None = None


class Segment(NamedTuple):
    """The steps that one process took in one instant, and those that its threads were about to take at the end."""

    process: int
    time: int
    steps: list[Step]
    pending: list[Step]


class TiesMatter(NamedTuple):
    """Tasks or threads that woke together changed the same thing."""


class Shared(NamedTuple):
    """The student's code has used a queue, a pipe or memory that other processes can have too."""

    key: str


AnyReport = (
    Requested | Launched | Event | Waiting | LoopRan | Notice | Snapshot | Counts | Segment | TiesMatter | Shared
)
