"""Between the host and the judge. Times are in ticks."""

from typing import Literal, NamedTuple

from grader.inside.protocol.process import Request, Schedule

Fate = Literal["answers", "fails", "crashes"]
Ending = Literal["finished", "stopped", "exited", "deadlock", "limit", "tampered", "starved"]


class Load(NamedTuple):
    own_files: dict[str, bytes]  # the answer comes first
    provided_files: dict[str, bytes]
    packages: list[str]  # those that the submission may import
    package_folder: str | None
    preload: list[str]
    work_functions: list[str]  # "module.function"
    services: list[str]  # "module.Class"
    clock: Literal["simulated", "real"]
    project: bool = False  # then the code runs in its own folder, and may change the files there


class Loaded(NamedTuple):
    web_port: int
    clock: Literal["simulated", "real"]  # real, if the judge cannot simulate time on this system
    reason: str = ""  # why it cannot
    has_signals: bool = True  # Windows has none


class Attempt(NamedTuple):
    ticks: int
    fate: Fate


class Task(NamedTuple):
    """A page to serve, a job for the cores, or a call that only waits."""

    kind: Literal["request", "job", "call"]
    attempts: list[Attempt]  # how it goes the first time, the second, and so on; the last holds from then on
    answer: str  # a page's body, or a job's packed result
    pieces: int = 1  # a page arrives in this many, spread over its time
    status: int = 200
    headers: dict[str, str] = {}  # noqa: RUF012 - messages are never changed


class CallLimits(NamedTuple):
    cpu_seconds: float
    memory_mb: int
    threads: int
    output_kb: int
    simulated_seconds: int
    quiet_seconds: int
    clock_steps: int
    stuck_rounds: int  # how often loops in which nothing changes may go round again while nothing is due


class Scenario(NamedTuple):
    request: Request
    tasks: dict[str, Task]  # by the page's path, or the work function's argument
    limits: CallLimits
    schedule: Schedule = Schedule()
    has_clients: bool = False  # the host's clients decide when the call ends


# During a call, the judge sends what has happened and then Paused. The host sends actions and then Resume.


class Called(NamedTuple):
    call: int
    process: int
    payload: str
    origin: str


class Abandoned(NamedTuple):
    call: int


class Completed(NamedTuple):
    """The end of a client's Connect, Send or Receive. An error goes by name, since the host may number it otherwise."""

    client: int
    data: bytes = b""
    error: str = ""  # such as ECONNREFUSED
    reason: str = ""


class Returned(NamedTuple):
    """The submission's function has ended, though clients are still at work."""


class Paused(NamedTuple):
    now: int
    quiet_until: int  # unless the host acts, nothing happens before this time


class Answer(NamedTuple):
    call: int
    payload: str


class CallBack(NamedTuple):
    process: int
    payload: str


class Connect(NamedTuple):
    client: int
    port: int
    until_listening: bool


class Send(NamedTuple):
    client: int
    data: bytes


class Receive(NamedTuple):
    client: int
    size: int


class Close(NamedTuple):
    """`cancel` only withdraws the client's Connect, Send or Receive."""

    client: int
    how: Literal["close", "reset", "write", "cancel"]


class Signal(NamedTuple):
    """For the caller's process."""

    name: str


class Stop(NamedTuple):
    """Ends the call."""


class Resume(NamedTuple):
    act_at: int  # when the actions take effect; later than `now` only up to `quiet_until`
    wake_at: int | None  # when the host has something to do next


HostEvent = Called | Abandoned | Completed | Returned
Action = Answer | CallBack | Connect | Send | Receive | Close | Signal | Stop


# What the judge saw.


class Work(NamedTuple):
    key: str
    process: int  # 0 for a request
    start: int
    end: int | None = None
    fate: Fate | None = None  # None if it was given up, or is still under way
    hung_up: int | None = None  # when the client closed its connection, if before the end
    origin: str = ""  # a report; for a request, the client's port


class StampedReport(NamedTuple):
    time: int
    process: int
    report: str


class Trace(NamedTuple):
    ending: Ending
    detail: str
    began: int | None  # None if importing the submission did not succeed
    ended: int
    outcome: str = ""  # a report
    work: list[Work] = []  # noqa: RUF012
    marks: list[StampedReport] = []  # noqa: RUF012
    reports: list[StampedReport] = []  # noqa: RUF012
    unanswered: list[list[int]] = []  # noqa: RUF012 - from when until when the loop left the probe waiting
    most_threads: int = 0
    most_processes: int = 0
    children_left: list[int] = []  # noqa: RUF012 - their process ids
    wakeups: int = 0
    clock_steps: int = 0
    processes: int = 0  # all that joined
    checks: int = 0  # a measure of the computing that was done
    cpu_seconds: float = 0  # real, and so only ever advice
    real_timer: str = ""  # the wait that made simulated time follow the real clock for a while
    output: str = ""


FromHost = Load | Scenario | Action | Resume
ToHost = Loaded | HostEvent | Paused | Trace
