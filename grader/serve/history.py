"""The last outcome of an exercise, and each check's timeline before that. It lasts as long as the server."""

from msgspec.structs import replace

from grader.result import CheckResult, Timeline
from grader.serve.jobs import Graded, Outcome


class History:
    def __init__(self) -> None:
        self.serial = 0  # tells a page that it has not seen this outcome
        self.outcome: Outcome | None = None
        self.earlier_timelines: dict[str, Timeline] = {}
        self._timelines: dict[str, Timeline] = {}

    @property
    def graded(self) -> Graded | None:
        return self.outcome if isinstance(self.outcome, Graded) else None

    @property
    def checks(self) -> dict[str, CheckResult]:
        return {check.id: check for check in self.graded.result.checks} if self.graded else {}

    def record(self, outcome: Outcome | None) -> None:
        """A run that looks the same as the last one does not push out the one to compare with."""
        self.outcome = outcome
        for check in self.checks.values():
            if check.timeline:
                last = self._timelines.get(check.id)
                if last and _bars(last) != _bars(check.timeline):
                    self.earlier_timelines[check.id] = last
                self._timelines[check.id] = check.timeline
        self.serial += 1


def _bars(timeline: Timeline) -> object:
    return [(row.label, [replace(span, source=None) for span in row.spans]) for row in timeline.rows]
