"""Between the judge and each of the submission's processes. The judge trusts nothing that a process sends.

Times are in ticks. A `payload` or `report` is text for the host, which the judge passes on without reading it.
"""

from typing import Literal, NamedTuple


class Plan(NamedTuple):
    """Which thread of a process takes each step, from the start of one instant. The default order follows."""

    process: int
    time: int
    threads: list[str]


class Schedule(NamedTuple):
    """All the choices that decide the order of a call's threads, tasks and processes."""

    plans: list[Plan] = []  # noqa: RUF012 - messages are never changed
    ties: Literal["default", "reversed", "interleaved"] = "default"
    seed: int = 0  # if not 0, threads get random priorities
    explain: bool = False  # record lines and values too


class Request(NamedTuple):
    """The only part of a scenario that the submission gets to see."""

    module: str
    function: str
    arguments: str  # see values.py
    driver: str | None = None
    on_loop: bool = False  # the caller runs an event loop, which must answer the judge's probe


# From a process.

Helper = Literal["", "resource_tracker", "forkserver", "spawner"]  # a process that starts or tracks the others


class Hello(NamedTuple):
    """The first message on each connection."""

    role: Literal["control", "monitor", "probe"]
    name: str
    pid: int
    helper: Helper = ""


class Began(NamedTuple):
    """The submission is imported, and the call starts."""


class Call(NamedTuple):
    """A call of a work function, whose payload is its input, or of a service."""

    id: int
    is_work: bool
    payload: str
    origin: str  # a report


class Abandon(NamedTuple):
    id: int


class Mark(NamedTuple):
    name: str


class Report(NamedTuple):
    report: str


class Finished(NamedTuple):
    outcome: str  # a report


class Computed(NamedTuple):
    """The instrumentation has made this many checks, whose CPU time is not the student's."""

    checks: int
    polls: int = 0  # turns of a loop that keeps asking, each through our own locks


class Idle(NamedTuple):
    """On the simulated clock, this ends a process's turn. A false one can only make time pass sooner."""

    deadline: int | None
    progressed: bool  # a thread got somewhere in this turn
    watching: bool  # a thread waits for something that another process or the judge may change
    threads: int  # those that take turns
    timeouts: int = 0  # those that ran out in this turn
    spinning: Literal["", "changing", "stuck"] = ""
    children: list[int] = []  # noqa: RUF012 - new processes, which will say Hello
    unsettled: bool = False  # it has started or signalled something that only the kernel can tell about
    can_go_on: bool = False  # it only lets the others go first


class RealTimer(NamedTuple):
    """The process has made a timer that the kernel keeps."""

    description: str


class Starting(NamedTuple):
    """The real clock stands still from this message until a child's Started."""


class Started(NamedTuple):
    pass


FromProcess = (
    Hello | Began | Call | Abandon | Mark | Report | Finished | Computed | Idle | RealTimer | Starting | Started
)


# From the judge.


class Welcome(NamedTuple):
    number: int  # 0 for the caller's process, and then in the order of their starts
    schedule: Schedule
    request: Request | None  # for the caller's process
    web_port: int


class Reply(NamedTuple):
    id: int
    outcome: Literal["answers", "fails", "unknown"]
    payload: str = ""


class Callback(NamedTuple):
    payload: str


class Go(NamedTuple):
    """It is this process's turn."""


class PassTurn(NamedTuple):
    """The thread whose turn it is waits in the kernel, so another thread may run."""


class Inspect(NamedTuple):
    """Asks for a report on the caller's thread, or on all threads."""

    all_threads: bool


FromJudge = Welcome | Reply | Callback | Go | PassTurn | Inspect
