"""One call of the submission, as a hidden suite sees it."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import msgspec

from grader.course.manifest import Limits
from grader.grading.measure import Measure, Topic
from grader.grading.testimony import Notice, Outcome, read, unwrap
from grader.inside.settings import TICKS_PER_SECOND
from grader.result import Measurement
from grader.sandbox.trace import Task, Trace, Work

SAME_MOMENT = TICKS_PER_SECOND // 100


class Evidence:
    """What one check looked at. The last thing that it looked at is what it failed on."""

    def __init__(self) -> None:
        self.run: Run | None = None
        self.topic = Topic.RESULT
        self.measurements: list[Measurement] = []
        self.compared: tuple[Any, Any] | None = None
        self.wanted_error = ""


class Run:
    def __init__(self, trace: Trace, limits: Limits, tasks: dict[str, Task], evidence: Evidence) -> None:
        self.trace, self.limits, self.tasks = trace, limits, tasks
        self._evidence = evidence
        evidence.run = self
        self.outcome = (read(trace.outcome, Outcome) if trace.ending == "finished" else None) or Outcome()
        self.notices = [notice for text in trace.notices if (notice := read(text, Notice))]
        self.work = [work for work in trace.work if work.key in tasks]
        self.answered = {work.key for work in self.work if work.answered}

    # What a suite asserts on. Each of these fails the check if the call did not get that far.

    @property
    def result(self) -> Any:
        self._look_at(Topic.RESULT)
        return self.value

    def raised(self, kind: type[BaseException] = Exception) -> bool:
        """Whether that kind of exception reached the caller, after the judge had dealt out a failure."""
        self._look_at(Topic.ERROR, needs_return=False)
        self._evidence.wanted_error = "an exception" if kind is Exception else kind.__name__
        error = self.outcome.error
        return error is not None and kind.__name__ in error.types and self.failure_dealt

    @property
    def work_order(self) -> list[str]:
        """The jobs, or the paths of the pages, in the order in which they were started."""
        self._look_at(Topic.WORK_ORDER)
        return [work.key for work in self.work]

    @property
    def elapsed(self) -> Measure:
        # Work done while the module was being imported is not free.
        began = min([self.trace.began or 0, *(work.start for work in self.work)])
        return self._measure(Topic.ELAPSED, (self.trace.ended - began) / TICKS_PER_SECOND)

    @property
    def longest_stall(self) -> Measure:
        """The longest that another client of the caller's event loop had to wait."""
        ticks = max((stall.end - stall.start for stall in self.trace.stalls), default=0)
        return self._measure(Topic.STALL, ticks / TICKS_PER_SECOND)

    @property
    def processes(self) -> Measure:
        """How many processes ran a job."""
        return self._measure(Topic.PROCESSES, len({work.process for work in self.work if work.kind == "job"}))

    @property
    def repeats(self) -> Measure:
        """How often a page or job was started again."""
        return self._measure(Topic.REPEATS, len(self.work) - len({work.key for work in self.work}))

    @property
    def shortest_rest(self) -> Measure:
        """From the end of one piece of work to the start of the next; negative where they overlap."""
        return self._measure(Topic.SHORTEST_REST, min(self._rests(), default=0))

    @property
    def longest_rest(self) -> Measure:
        return self._measure(Topic.LONGEST_REST, max(self._rests(), default=0))

    def starts_after(self, mark: str) -> Measure:
        """How much work started after a driver's mark. If the mark never came, the check fails."""
        self._look_at(Topic.LATE_STARTS)
        moment = dict(self.trace.marks).get(mark)
        if moment is None or not self.work:
            raise AssertionError(f"nothing was running to be {mark}")
        return self._measure(Topic.LATE_STARTS, sum(work.start > moment + SAME_MOMENT for work in self.work))

    # What the diagnosis reads. None of these leaves evidence.

    @property
    def returned(self) -> bool:
        return self.outcome.value is not msgspec.UNSET

    @cached_property
    def value(self) -> Any:
        unearned = {task.answer for key, task in self.tasks.items() if key not in self.answered}
        return unwrap(self.outcome.value, unearned)

    @property
    def failure_dealt(self) -> bool:
        return any(self.tasks[key].fails for key in self.answered)

    def end_of(self, work: Work) -> int:
        return self.trace.ended if work.end is None else work.end

    def _rests(self) -> list[float]:
        return [(then.start - self.end_of(first)) / TICKS_PER_SECOND for first, then in pairwise(self.work)]

    def _measure(self, topic: Topic, value: float) -> Measure:
        self._look_at(topic)
        return Measure(value, topic, self._evidence.measurements)

    def _look_at(self, topic: Topic, needs_return: bool = True) -> None:
        self._evidence.run, self._evidence.topic = self, topic
        if needs_return and not self.returned:
            raise AssertionError("the call did not return")
