"""The limits on what one call uses of the machine."""

import time
from functools import cache

from grader.inside.judge.linux import cgroup, procfs
from grader.inside.judge.record import CallOver, Record
from grader.inside.protocol.host import CallLimits
from grader.inside.settings import FOLDER_MEGABYTES

SECONDS_BETWEEN_CHECKS = 0.025
FILES_IN_MEMORY = 3 * FOLDER_MEGABYTES * 2**20  # the writable folders have limits of their own
# With no step of the clock for this long, either the machine is starved or the submission hides its work.
BACKSTOP_SECONDS = 30
STARVED_BACKSTOP_SECONDS = 300
STARVED_SHARE = 0.1

# A manifest's CPU seconds are those of a machine on which `slowdown` takes this long.
REFERENCE_SECONDS = 0.02
SECONDS_PER_CHECK, SECONDS_PER_POLL = 20e-9, 4e-6  # of the instrumentation, on that machine
MAX_START_SECONDS, MAX_EXCUSED_STARTS = 0.5, 64


@cache
def slowdown() -> float:
    """How many times slower this machine is. A faster one gets the same limits, so that it fails nobody."""
    began, total = time.process_time(), 0
    for number in range(400_000):
        total += number % 7
    return max(1, (time.process_time() - began) / REFERENCE_SECONDS)


class UsageLimits:
    def __init__(self, allowed: CallLimits, record: Record, helpers: list[int]) -> None:
        self._allowed, self._record, self._helpers = allowed, record, helpers
        self._cpu_before = procfs.usage_of(helpers).cpu_seconds
        self._starts: list[float] = []
        self._held_before = cgroup.memory_held()
        self._checked_at = self._stepped_at = time.monotonic()
        self._kept_waiting: float | None = None
        self._steps = -1

    def excuse_start(self, pid: int) -> None:
        """The CPU time that an interpreter takes to start is not the student's."""
        if len(self._starts) < MAX_EXCUSED_STARTS:
            self._starts.append(procfs.cpu_seconds_of(pid))

    def check(self) -> None:
        if time.monotonic() - self._checked_at < SECONDS_BETWEEN_CHECKS:
            return
        allowed = self._allowed.threads + len(self._helpers) + 1  # the last is the caller's monitor
        processes = procfs.descendants(enough=allowed + 1)
        if len(processes) > allowed or (usage := procfs.usage_of(processes)).threads > allowed + len(self._starts):
            raise CallOver("limit", "threads")
        self._record.cpu_seconds = usage.cpu_seconds - self._cpu_before
        if self._record.cpu_seconds > self._allowed.cpu_seconds and self._exceeds_cpu():
            raise CallOver("limit", "cpu")
        if self._exceeds_memory(processes, usage.memory):
            raise CallOver("limit", "memory")
        self._checked_at = time.monotonic()
        self._check_backstop()

    def _exceeds_cpu(self) -> bool:
        limit = self._allowed.cpu_seconds
        starts = sum(min(seconds, MAX_START_SECONDS * slowdown()) for seconds in self._starts)
        instrumentation = min(limit, self._record.checks * SECONDS_PER_CHECK + self._record.polls * SECONDS_PER_POLL)
        return self._record.cpu_seconds - starts > (limit + instrumentation) * slowdown()

    def _exceeds_memory(self, processes: list[int], estimate: int) -> bool:
        """The estimate may count shared pages several times, so it never decides alone."""
        limit = self._allowed.memory_mb * 2**20
        if self._held_before is None:
            return estimate > limit and procfs.exact_memory_of(processes) > limit
        growth = (cgroup.memory_held() or 0) - self._held_before
        return growth > (limit if estimate > limit else limit + FILES_IN_MEMORY)

    def _check_backstop(self) -> None:
        if self._steps != self._record.steps:
            self._steps, self._stepped_at = self._record.steps, self._checked_at
            self._kept_waiting = procfs.seconds_kept_waiting()
        stalled = self._checked_at - self._stepped_at
        if stalled < BACKSTOP_SECONDS or stalled < (BACKSTOP_SECONDS + 2 * self._allowed.cpu_seconds) * slowdown():
            return
        before, after = self._kept_waiting, procfs.seconds_kept_waiting()
        if before is not None and after is not None and after - before < stalled * STARVED_SHARE:
            raise CallOver("limit", "stuck")
        if stalled > STARVED_BACKSTOP_SECONDS * slowdown():
            raise CallOver("starved")
