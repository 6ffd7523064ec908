"""What the judge saw during one call, and the ways in which a call ends."""

from collections import Counter
from typing import TYPE_CHECKING

from grader.inside.judge.clock import Clock, Handlers
from grader.inside.protocol.host import Attempt, CallLimits, Ending, Fate, StampedReport, Task, Work
from grader.inside.protocol.process import Began, Computed, Mark, Report
from grader.inside.settings import TICKS_PER_SECOND

if TYPE_CHECKING:
    from grader.inside.judge.control import Process

MAX_WORK = 5000
MAX_MARKS = 5000
MAX_ORIGIN_CHARACTERS = 600
REPORT_CHARACTERS, SNAPSHOT_CHARACTERS = 2_000_000, 500_000
OUTPUT_KEPT = 64_000


class CallOver(Exception):
    """Raised from wherever the judge learns that the call has ended."""

    def __init__(self, ending: Ending, detail: str = "") -> None:
        self.ending, self.detail = ending, detail


class Record:
    def __init__(self, clock: Clock, limits: CallLimits) -> None:
        self._clock, self._limits = clock, limits
        self._output_room, self._report_room = limits.output_kb * 1024, REPORT_CHARACTERS
        self._attempts: Counter[str] = Counter()
        self._in_flight = self._last_work_at = 0
        self.began: int | None = None
        self.work: list[Work] = []
        self.marks: list[StampedReport] = []
        self.steps = self.messages = self.wakeups = self.deadlines = self.checks = self.polls = 0
        self.most_threads, self.most_processes = 1, 0
        self.cpu_seconds = 0.0
        self.real_timer = ""
        self.output = bytearray()
        # The judge passes these on as text, and never parses them.
        self.outcome = ""
        self.reports: list[StampedReport] = []

    def handlers(self) -> Handlers:
        return {Began: self._on_began, Mark: self._on_mark, Report: self.on_report, Computed: self._on_computed}

    def start_work(self, key: str, task: Task, process: int, origin: str) -> tuple[int, Attempt]:
        """Returns the position of the new entry, and how this attempt at the task is to go."""
        if len(self.work) >= MAX_WORK:
            raise CallOver("limit", "work")
        self.work.append(Work(key[:300], process, self._clock.now, origin=origin[:MAX_ORIGIN_CHARACTERS]))
        self._in_flight += 1
        self._attempts[key] += 1
        return len(self.work) - 1, task.attempts[: self._attempts[key]][-1]

    def end_work(self, position: int, fate: Fate | None) -> None:
        self._in_flight -= 1
        self._last_work_at = self._clock.now
        self.work[position] = self.work[position]._replace(end=self._last_work_at, fate=fate)

    def hung_up(self, position: int) -> None:
        self.work[position] = self.work[position]._replace(hung_up=self._clock.now)

    def step_to(self, moment: int, busy: bool) -> None:
        self.check_time(moment, busy)
        self.steps += 1
        if self.steps > self._limits.clock_steps:
            raise CallOver("limit", "steps")

    def check_time(self, moment: int, busy: bool) -> None:
        """`busy` says that one of the host's services or clients is at work."""
        if moment > self._limits.simulated_seconds * TICKS_PER_SECOND:
            raise CallOver("limit", "time")
        if busy:
            self._last_work_at = moment
        if not self._in_flight and moment - self._last_work_at > self._limits.quiet_seconds * TICKS_PER_SECOND:
            raise CallOver("limit", "quiet")

    def count(self, threads: int, children: int) -> None:
        if threads > self._limits.threads:
            raise CallOver("limit", "threads")
        self.most_threads, self.most_processes = max(self.most_threads, threads), max(self.most_processes, children)

    def printed(self, output: bytes) -> None:
        self.output += output[: OUTPUT_KEPT - len(self.output)]
        self._output_room -= len(output)
        if self._output_room < 0:
            raise CallOver("limit", "output")

    def on_report(self, process: "Process", message: Report) -> None:
        if (size := len(message.report) + 20) <= self._report_room:
            self._report_room -= size
            self.reports.append(StampedReport(self._clock.now, process.number, message.report))

    def make_room_for_snapshot(self) -> None:
        self._report_room += SNAPSHOT_CHARACTERS

    def _on_began(self, *_: object) -> None:
        if self.began is None:
            self.began = self._clock.now

    def _on_mark(self, process: "Process", mark: Mark) -> None:
        if len(self.marks) < MAX_MARKS:
            self.marks.append(StampedReport(self._clock.now, process.number, mark.name[:200]))

    def _on_computed(self, _: "Process", computed: Computed) -> None:
        self.checks += max(0, computed.checks)
        self.polls += max(0, computed.polls)
