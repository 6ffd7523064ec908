"""The limits on one call. All but the last are counted in the submission's own terms, not in real time."""

import time
from typing import Any

from grader.inside.judge import procfs
from grader.inside.judge.record import CallOver, Record
from grader.inside.settings import TICKS_PER_SECOND

SECONDS_BETWEEN_LOOKS = 0.025
# With no step of the clock for this long, either the machine is starved or the submission hides its work.
BACKSTOP_SECONDS = 30
STARVED_BACKSTOP_SECONDS = 300
STARVED_SHARE = 0.1


class Limits:
    def __init__(self, allowed: dict[str, Any], record: Record) -> None:
        self._allowed, self._record = allowed, record
        self._cpu_before = procfs.usage_of(procfs.descendants()).cpu_seconds
        self._steps = 0
        self._looked_at = self._stepped_at = time.monotonic()
        self._kept_waiting = procfs.seconds_kept_waiting()
        self._steps_at_last_look = 0

    def check_time(self, now: int) -> None:
        if now > self._allowed["simulated_seconds"] * TICKS_PER_SECOND:
            raise CallOver("limit", "time")
        quiet = 0 if self._record.in_flight else now - self._record.last_work_at
        if quiet > self._allowed["quiet_seconds"] * TICKS_PER_SECOND:
            raise CallOver("limit", "quiet")
        self._steps += 1

    def check_step(self, due: int, threads: int) -> None:
        self.check_time(due)
        self._check_threads(threads)
        if self._steps > self._allowed["clock_steps"]:
            raise CallOver("limit", "steps")

    def check_usage(self) -> None:
        if time.monotonic() - self._looked_at < SECONDS_BETWEEN_LOOKS:
            return
        processes = procfs.descendants()
        usage = procfs.usage_of(processes)
        self._check_threads(usage.threads)
        if usage.cpu_seconds - self._cpu_before > self._allowed["cpu_seconds"]:
            raise CallOver("limit", "cpu")
        memory = self._allowed["memory_mb"] * 2**20
        if usage.memory > memory and procfs.proportional_memory(processes) > memory:
            raise CallOver("limit", "memory")
        self._looked_at = time.monotonic()
        self._check_backstop()

    def _check_threads(self, threads: int) -> None:
        if threads > self._allowed["threads"]:
            raise CallOver("limit", "threads")

    def _check_backstop(self) -> None:
        if self._steps != self._steps_at_last_look:
            self._steps_at_last_look, self._stepped_at = self._steps, self._looked_at
            self._kept_waiting = procfs.seconds_kept_waiting()
        if (stalled := self._looked_at - self._stepped_at) < BACKSTOP_SECONDS:
            return
        before, after = self._kept_waiting, procfs.seconds_kept_waiting()
        if before is not None and after is not None and after - before < stalled * STARVED_SHARE:
            raise CallOver("limit", "stuck")
        if stalled > STARVED_BACKSTOP_SECONDS:
            raise CallOver("starved")
