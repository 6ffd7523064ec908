"""A call that runs into a limit takes real seconds. After one has, later calls of that submission get less."""

import msgspec

from grader.course.manifest import Limits
from grader.inside.protocol.host import CallLimits, Trace

STUCK_ROUNDS = 60
SHORT_CPU, SHORTER_CPU, SHORT_STEPS = 1 / 6, 1 / 16, 1 / 12
MAX_STRIKES = 30  # after which no further call is tried
NOT_TRIED = Trace("limit", "not-tried", 0, 0)


class Runaways:
    def __init__(self, limits: Limits) -> None:
        self._full = CallLimits(**msgspec.structs.asdict(limits), stuck_rounds=STUCK_ROUNDS)
        self._strikes = 0
        self._failed_import: Trace | None = None

    @property
    def limits(self) -> CallLimits:
        full = self._full
        if not self._strikes:
            return full
        cpu_seconds = full.cpu_seconds * (SHORT_CPU if self._strikes == 1 else SHORTER_CPU)
        return full._replace(cpu_seconds=cpu_seconds, clock_steps=int(full.clock_steps * SHORT_STEPS))

    @property
    def known_outcome(self) -> Trace | None:
        """The trace of any further call, if making it would be a waste."""
        return self._failed_import or (NOT_TRIED if self._strikes >= MAX_STRIKES else None)

    def note(self, trace: Trace, waits_for_real: bool) -> None:
        was_slow = (
            trace.detail in ("cpu", "steps", "stuck", "work")
            or trace.clock_steps > self._full.clock_steps * SHORT_STEPS
        )
        if trace.ending == "limit" and (waits_for_real or was_slow):
            self._strikes += MAX_STRIKES // 2 if waits_for_real or trace.detail == "stuck" else 1
        if trace.began is None:
            self._failed_import = trace
