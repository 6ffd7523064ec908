"""The limits on what one call uses of the machine."""

import time
from typing import Any

from grader.inside.judge.linux import cgroup, procfs
from grader.inside.judge.record import CallOver, Record

NOT_THE_STUDENTS = 3  # the founder, the nursery, and the inspector's thread or the caller's own process
SECONDS_BETWEEN_LOOKS = 0.025
FILES_IN_MEMORY = 3 * 64 * 2**20  # a container's writable folders, which have limits of their own
# With no step of the clock for this long, either the machine is starved or the submission hides its work.
BACKSTOP_SECONDS = 30
STARVED_BACKSTOP_SECONDS = 300
STARVED_SHARE = 0.1


class UsageLimits:
    def __init__(self, allowed: dict[str, Any], record: Record) -> None:
        self._allowed, self._record = allowed, record
        self._cpu_before = procfs.usage_of(procfs.descendants()).cpu_seconds
        self._held_before = cgroup.memory_held()
        self._looked_at = self._stepped_at = time.monotonic()
        self._kept_waiting = procfs.seconds_kept_waiting()
        self._steps = 0

    def check(self, take_census: bool) -> None:
        if time.monotonic() - self._looked_at < SECONDS_BETWEEN_LOOKS:
            return
        processes = procfs.descendants(enough=self._allowed["threads"] + 1)
        self._check_threads(len(processes))
        usage = procfs.usage_of(processes)
        self._check_threads(usage.threads)
        if take_census:
            self.census(usage.threads, usage.processes)
        self._record.cpu_seconds = usage.cpu_seconds - self._cpu_before
        if self._record.cpu_seconds > self._allowed["cpu_seconds"]:
            raise CallOver("limit", "cpu")
        if self._exceeds_memory(processes, usage.memory):
            raise CallOver("limit", "memory")
        self._looked_at = time.monotonic()
        self._check_backstop()

    def census(self, threads: int, processes: int) -> None:
        self._check_threads(threads)
        self._record.census(threads - NOT_THE_STUDENTS, processes - NOT_THE_STUDENTS)

    def _exceeds_memory(self, processes: list[int], estimate: int) -> bool:
        """The estimate may count shared pages several times, so it never decides alone."""
        limit: int = self._allowed["memory_mb"] * 2**20
        if self._held_before is None:
            return estimate > limit and procfs.exact_memory_of(processes) > limit
        growth = (cgroup.memory_held() or 0) - self._held_before
        return growth > (limit if estimate > limit else limit + FILES_IN_MEMORY)

    def _check_threads(self, threads: int) -> None:
        if threads > self._allowed["threads"]:
            raise CallOver("limit", "threads")

    def _check_backstop(self) -> None:
        if self._steps != self._record.steps:
            self._steps, self._stepped_at = self._record.steps, self._looked_at
            self._kept_waiting = procfs.seconds_kept_waiting()
        if (stalled := self._looked_at - self._stepped_at) < BACKSTOP_SECONDS:
            return
        before, after = self._kept_waiting, procfs.seconds_kept_waiting()
        if before is not None and after is not None and after - before < stalled * STARVED_SHARE:
            raise CallOver("limit", "stuck")
        if stalled > STARVED_BACKSTOP_SECONDS:
            raise CallOver("starved")
