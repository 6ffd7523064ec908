"""What the judge saw during one call, and the ways in which a call ends."""

from collections import Counter
from typing import Any

from grader.inside.judge.schedule import Schedule
from grader.inside.settings import TICKS_PER_SECOND

MOST_WORK = 5000
MOST_MARKS = 5000
MOST_NOTICES = 20
OUTPUT_KEPT = 8000


class CallOver(Exception):
    """Raised from wherever the judge learns that the call has ended."""

    def __init__(self, ending: str, detail: str = "") -> None:
        self.ending, self.detail = ending, detail


class Record:
    def __init__(self, schedule: Schedule, limits: dict[str, Any]) -> None:
        self._schedule = schedule
        self._limits = limits
        self._output_room = limits["output_kb"] * 1024
        self.steps = 0
        self.cpu_seconds = 0.0
        self.began: int | None = None
        self.work: list[dict[str, Any]] = []
        self._tries: Counter[str] = Counter()
        self.in_flight = self.wakeups = self.most_threads = self.most_processes = 0
        self.last_work_at = 0
        self.marks: list[tuple[str, int]] = []
        self.output = bytearray()
        # The submission's own words. The judge passes them on as text and never parses them.
        self.outcome = ""
        self.notices: list[str] = []

    def start_work(self, key: str, task: dict[str, Any], process: int = 0) -> tuple[dict[str, Any], dict[str, Any]]:
        """The new entry, and how this try at the task is to go."""
        if len(self.work) >= MOST_WORK:
            raise CallOver("limit", "work")
        work = {"key": key[:1000], "process": process, "start": self._schedule.now, "end": None}
        self.work.append(work)
        self.in_flight += 1
        self._tries[key] += 1
        return work, task["tries"][: self._tries[key]][-1]

    def end_work(self, work: dict[str, Any], fate: str | None) -> None:
        self.in_flight -= 1
        self.last_work_at = self._schedule.now
        work.update(end=self.last_work_at, fate=fate)

    def step_to(self, moment: int) -> None:
        self.steps += 1
        if moment > self._limits["simulated_seconds"] * TICKS_PER_SECOND:
            raise CallOver("limit", "time")
        if not self.in_flight and moment - self.last_work_at > self._limits["quiet_seconds"] * TICKS_PER_SECOND:
            raise CallOver("limit", "quiet")
        if self.steps > self._limits["clock_steps"]:
            raise CallOver("limit", "steps")

    def census(self, threads: int, processes: int) -> None:
        self.most_threads, self.most_processes = max(self.most_threads, threads), max(self.most_processes, processes)

    def mark(self, name: str) -> None:
        if len(self.marks) < MOST_MARKS:
            self.marks.append((name[:200], self._schedule.now))

    def notice(self, text: str) -> None:
        if len(self.notices) < MOST_NOTICES and len(text) < 10_000 and text not in self.notices:
            self.notices.append(text)

    def printed(self, output: bytes) -> None:
        self.output += output[: OUTPUT_KEPT - len(self.output)]
        self._output_room -= len(output)
        if self._output_room < 0:
            raise CallOver("limit", "output")
