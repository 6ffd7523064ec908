"""What the judge is asked to stage, and what it saw. Times are in ticks."""

from typing import Any, Literal

from msgspec import Struct

from grader.course.manifest import Limits

Fate = Literal["answers", "fails", "crashes"]


class Load(Struct, frozen=True):
    own_files: dict[str, bytes]
    provided_files: dict[str, bytes]
    packages: list[str]  # those that the submission may import
    package_folder: str | None
    preload: list[str]
    work_functions: list[str]
    real_time: bool


class Loaded(Struct, frozen=True):
    port: int  # of the web server
    can_simulate: bool
    real_time: bool


class Try(Struct, frozen=True):
    ticks: int
    fate: Fate


class Task(Struct, frozen=True):
    """A page to serve, a job for the cores, or a call that only waits."""

    kind: Literal["request", "job", "call"]
    tries: list[Try]  # how it goes the first time, the second, and so on; the last holds from then on
    answer: Any
    noun: str
    pieces: int = 1  # a page arrives in this many, spread over its time


class Request(Struct, frozen=True):
    module: str
    function: str
    arguments: list[Any]
    driver: str | None
    on_loop: bool = False  # the driver runs an event loop, so the judge can hold its thread to that


class Scenario(Struct, frozen=True):
    request: Request  # the only part that the submission's process gets to see
    tasks: dict[str, Task]  # by the page's path, or the work function's argument
    limits: Limits
    endless_after_rounds: int  # of looks at a spinning loop in which no variable has changed


class Work(Struct, frozen=True):
    key: str
    process: int  # 0 for a request
    start: int
    end: int | None
    fate: Fate | None = None  # None if it was given up, or is still under way
    hung_up: int | None = None  # when the client closed its connection, if before the end


class Trace(Struct, frozen=True):
    """Fields of type `str` that hold JSON are the submission's own words: see grading/testimony.py."""

    format: Literal[1]
    ending: Literal["finished", "exited", "deadlock", "limit", "tampered", "real-wait", "starved"]
    detail: str
    began: int | None  # None if importing the submission did not succeed
    ended: int
    work: list[Work] = []
    marks: list[tuple[str, int]] = []
    stalls: list[tuple[int, int]] = []
    most_threads: int = 0
    most_processes: int = 0
    children_left: int = 0
    wakeups: int = 0
    cpu_seconds: float = 0  # real, and so only ever advice
    stacks: list[str] = []
    waits: list[tuple[int, int]] = []  # from when on the caller was at which of the stacks
    last_stack: str = "[]"
    other_threads: str = "[]"
    outcome: str = ""
    notices: list[str] = []
    output: str = ""
