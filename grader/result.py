"""A verdict as data. `--json` prints it, batches store it, and every report is drawn from it."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

SandboxKind = Literal["docker", "local"]


class Kind(StrEnum):
    """In the order in which a student should mend them."""

    MISSING = "missing"
    SYNTAX_ERROR = "syntax-error"
    FORBIDDEN_IMPORT = "forbidden-import"
    EXITED = "exited"
    UNPICKLABLE = "unpicklable"
    RAISED = "raised"
    DEADLOCK = "deadlock"
    LIMIT = "limit"
    NEVER_AWAITED = "never-awaited"
    WRONG_ORDER = "wrong-order"
    WRONG_RESULT = "wrong-result"
    ERROR_SWALLOWED = "error-swallowed"
    REPEATED_WORK = "repeated-work"
    LOOP_BLOCKED = "loop-blocked"
    SEQUENTIAL = "sequential"
    ONE_PROCESS = "one-process"
    TOO_FEW_AT_ONCE = "too-few-at-once"
    TOO_MANY_PROCESSES = "too-many-processes"
    TOO_MANY_AT_ONCE = "too-many-at-once"
    TOO_MANY_THREADS = "too-many-threads"
    CHILD_LEFT = "child-left"
    SPINNING = "spinning"
    UNBALANCED = "unbalanced"
    NEEDLESS_WAIT = "needless-wait"
    PAUSE_SKIPPED = "pause-skipped"
    PAUSE_TOO_LONG = "pause-too-long"
    CANCEL_IGNORED = "cancel-ignored"


class SourceLine(Struct, frozen=True):
    file: str
    line: int
    code: str


class Finding(Struct, frozen=True):
    kind: str  # a Kind, or one of the exercise's own
    message: str
    hint: str
    file: str
    line: int | None
    stack: list[SourceLine] = []  # outermost first; the last is the line to blame
    other_threads: list[SourceLine] = []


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


class Row(Struct, frozen=True):
    label: str
    spans: list[Span]


class Timeline(Struct, frozen=True):
    """Times are seconds since the call began."""

    seconds: float
    rows: list[Row]
    marks: list[tuple[str, float]] = []  # such as when the time allowed ran out


class CheckResult(Struct, frozen=True):
    id: str
    title: str
    passed: bool
    points: int  # 0 for a passed check too, when no aim passed
    max_points: int
    aim: bool
    findings: list[Finding] = []
    measurements: list[Measurement] = []
    timeline: Timeline | None = None
    output: str = ""


class Result(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    exercise: str
    title: str
    file: str
    score: int
    max_score: int
    sandbox: SandboxKind
    clock: Literal["simulated", "real"]
    checks: list[CheckResult]
    notes: list[str] = []
    points_after_hand_in: int = 0  # of secret checks that this edition of the course does not have

    @property
    def full_marks(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def gated(self) -> bool:
        """Whether passed checks earned nothing because no aim was met."""
        return any(check.passed and check.points < check.max_points for check in self.checks)
