"""What the server and its grading process say to each other, as one line of JSON each."""

from msgspec import Struct

from grader.result import Result, SandboxKind


class Job(Struct, frozen=True):
    course: str  # its folder
    exercise: str
    answer: str  # its path
    sandbox: SandboxKind | None
    check: str | None = None  # None for all of them
    warm_up: bool = False  # start the sandbox, and run nothing in it


class Activity(Struct, frozen=True, tag=True):
    """A slow step, such as building an image. Any number of these may come before the outcome."""

    text: str


class Graded(Struct, frozen=True, tag=True):
    result: Result
    sources: dict[str, str]  # the code that was graded, by file name
    cut_short: list[str] = []  # the checks that printed more than the result has


class NotGraded(Struct, frozen=True, tag=True):
    reason: str


Outcome = Graded | NotGraded
