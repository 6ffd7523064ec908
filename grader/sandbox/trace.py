"""What the judge is asked to stage, and what it saw. Times are in ticks."""

from typing import Any, Literal

from msgspec import Struct

from grader.course.manifest import Limits


class Task(Struct, frozen=True):
    """A page to serve or a job to run."""

    ticks: int
    answer: str
    fails: bool = False


class Request(Struct, frozen=True):
    module: str
    function: str
    arguments: list[Any]
    driver: str | None


class Scenario(Struct, frozen=True):
    request: Request  # the only part that the submission's process gets to see
    pages: dict[str, Task]
    jobs: dict[str, Task]
    limits: Limits


class Work(Struct, frozen=True):
    kind: Literal["request", "job"]
    key: str
    process: int
    start: int
    end: int | None
    answered: bool = False


class Stall(Struct, frozen=True):
    start: int
    end: int
    stack: str  # the one held longest
    stack_ticks: int


class Trace(Struct, frozen=True):
    """Fields of type `str` that hold JSON are the submission's own words: see grading/testimony.py."""

    format: Literal[1]
    ending: Literal["finished", "exited", "deadlock", "limit", "tampered", "real-wait", "starved"]
    detail: str
    began: int | None  # None if importing the submission did not succeed
    ended: int
    work: list[Work] = []
    marks: list[tuple[str, int]] = []
    stalls: list[Stall] = []
    waits: list[tuple[str, int]] = []  # the caller's stacks, the longest held first
    last_stack: str = "[]"
    other_threads: str = "[]"
    outcome: str = ""
    notices: list[str] = []
    output: str = ""
