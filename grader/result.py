"""A verdict as data. `--json` prints it, batches store it, and every report is drawn from it."""

from typing import Literal

from msgspec import Struct

from grader.points import Points

SandboxKind = Literal["docker", "local"]
StoryAction = Literal["read", "write", "acquire", "release", "wait", "call", "return"]


class SourceLine(Struct, frozen=True):
    file: str
    line: int
    code: str


class StoryStep(Struct, frozen=True):
    thread: int  # its position in the story's `threads`
    source: SourceLine | None
    action: StoryAction
    subject: str  # a variable, a lock or a call
    value: str = ""
    remark: str = ""  # on the step where it went wrong
    holds: list[str] = []  # in a race, the locks that the thread holds at this step


class Story(Struct, frozen=True):
    """The few steps of a race or a deadlock that matter, in the order in which they ran."""

    threads: list[str]  # each is named by the call that it makes
    steps: list[StoryStep]


class Finding(Struct, frozen=True):
    kind: str  # a Kind, or one of the exercise's own
    message: str
    hint: str
    file: str
    line: int | None
    stack: list[SourceLine] = []  # outermost first; the last is the line to blame
    other_threads: list[SourceLine] = []
    scenario: str = ""
    actual: str = ""
    expected: str = ""
    story: Story | None = None


class Measurement(Struct, frozen=True):
    name: str
    value: float
    relation: Literal["<", "<=", "==", ">=", ">"]
    bound: float
    unit: Literal["s", ""]
    passed: bool


class Span(Struct, frozen=True):
    start: float
    end: float
    state: Literal["done", "failed", "unfinished", "blocked"] = "done"
    label: str = ""
    source: SourceLine | None = None  # the line that started it


class Row(Struct, frozen=True):
    label: str
    spans: list[Span]
    evidence: bool = False  # a report that has to leave rows out keeps this one


class Timeline(Struct, frozen=True):
    """Times are seconds since the call began."""

    seconds: float
    rows: list[Row]
    marks: list[tuple[str, float]] = []  # such as when the time allowed ran out
    left_out: int = 0  # spans


class Search(Struct, frozen=True):
    """How many orders of threads, tasks and processes a check tried."""

    calls: int
    schedules: int
    steps: int
    complete: bool  # no order that could differ was left untried
    failing_schedule: str = ""  # a digest, if it was not the default order that failed


class CheckResult(Struct, frozen=True):
    id: str
    title: str
    passed: bool
    points: Points  # 0 for a passed check too, when no aim passed
    max_points: Points
    aim: bool
    findings: list[Finding] = []
    measurements: list[Measurement] = []
    timeline: Timeline | None = None
    output: str = ""
    search: Search | None = None  # None on the real clock, where the system chooses the order


class Result(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    exercise: str
    title: str
    file: str
    score: Points
    max_score: Points
    sandbox: SandboxKind
    clock: Literal["simulated", "real"]
    checks: list[CheckResult]
    notes: list[str] = []
    points_after_hand_in: Points = 0  # of secret checks that this edition of the course does not have

    @property
    def full_marks(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def gated(self) -> bool:
        """Whether passed checks earned nothing because no aim was met."""
        return any(check.passed and check.points < check.max_points for check in self.checks)
