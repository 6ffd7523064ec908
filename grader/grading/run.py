"""One call of the submission, as a suite sees it. docs/suites.md describes it."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal

from grader.grading.blame import Lines
from grader.grading.execution import SAME_MOMENT, Execution
from grader.grading.log import LoggedCall
from grader.grading.measure import Measure, Topic
from grader.result import Measurement


class Evidence:
    """What one check looked at. The last thing that it looked at is what it failed on."""

    def __init__(self) -> None:
        self.execution: Execution | None = None
        self.topic = Topic.RESULT
        self.measurements: list[Measurement] = []
        self.compared: tuple[Any, Any] | None = None
        self.wanted_error = ""


class Run:
    """Reading an attribute notes it as evidence, and fails the check if the call did not get to its end."""

    at = Lines()

    def __init__(self, execution: Execution, evidence: Evidence) -> None:
        self._execution, self._evidence = execution, evidence
        evidence.execution = execution

    def calls(self, *operations: str) -> list[LoggedCall]:
        """The log, or its entries for those operations. This leaves no evidence, and never fails."""
        return [call for call in self._execution.calls if not operations or call.operation in operations]

    def name_rows(self, row_of: Callable[[LoggedCall], str | None]) -> None:
        """Choose the row of the timeline for each call. An empty name leaves it out, and None keeps the default."""
        self._execution.row_of = row_of

    @property
    def result(self) -> Any:
        self._execution.error_was_wanted = False
        self._look_at(Topic.RESULT)
        if not self._execution.returned:
            raise AssertionError("wrong-result: Your function was still running{at} when its clients were done.")
        return self._execution.value

    @property
    def output(self) -> str:
        self._look_at(Topic.OWN)
        return self._execution.trace.output

    @property
    def clients(self) -> list[Any]:
        """What each client's function returned."""
        self._look_at(Topic.OWN)
        return self._execution.host.clients.results

    def raised(self, kind: type[BaseException] = Exception, in_group: bool = False) -> bool:
        """Whether that kind of exception reached the caller. If a failure was staged, it must have happened."""
        execution, self._evidence.execution, self._evidence.topic = self._execution, self._execution, Topic.ERROR
        self._evidence.wanted_error = "an exception" if kind is Exception else kind.__name__
        earned = execution.failure_dealt or not (execution.failure_staged or execution.host.services.staged)
        in_call = execution.trace.began is not None or execution.failure_dealt
        types = execution.error.types + execution.error.types_in_group * in_group if execution.error else []
        found = kind.__name__ in types and earned and in_call
        execution.error_was_wanted |= found
        return found

    @property
    def work(self) -> list[LoggedCall]:
        self._look_at(Topic.OWN)
        return self._execution.calls

    @property
    def marks(self) -> list[tuple[str, float]]:
        self._look_at(Topic.OWN)
        return self._execution.marks

    @property
    def work_order(self) -> list[str]:
        self._look_at(Topic.WORK_ORDER)
        return [call.key for call in self._execution.calls]

    @property
    def elapsed(self) -> Measure:
        return self._measure(Topic.ELAPSED, self._execution.duration, "s")

    @property
    def longest_stall(self) -> Measure:
        return self._measure(Topic.STALL, max((end - start for start, end in self._execution.stalls), default=0), "s")

    @property
    def processes(self) -> Measure:
        return self._measure(Topic.PROCESSES, len({call.process for call in self._execution.calls} - {0}))

    @property
    def most_at_once(self) -> Measure:
        return self._measure(Topic.AT_ONCE, self._execution.overlap.most)

    @property
    def most_threads(self) -> Measure:
        return self._measure(Topic.THREADS, self._execution.counts.threads)

    @property
    def most_children(self) -> Measure:
        return self._measure(Topic.CHILDREN, self._execution.counts.children)

    @property
    def children_left(self) -> Measure:
        return self._measure(Topic.CHILDREN_LEFT, self._execution.counts.children_left)

    @property
    def wakeups(self) -> Measure:
        return self._measure(Topic.WAKEUPS, self._execution.counts.wakeups)

    @property
    def repeats(self) -> Measure:
        keys = [call.key for call in self._execution.calls]
        return self._measure(Topic.REPEATS, len(keys) - len(set(keys)))

    @property
    def shortest_rest(self) -> Measure:
        return self._measure(Topic.SHORTEST_REST, min(self._rests(), default=0), "s")

    @property
    def longest_rest(self) -> Measure:
        return self._measure(Topic.LONGEST_REST, max(self._rests(), default=0), "s")

    def starts_after(self, mark: str) -> Measure:
        """If the mark never came, the check fails."""
        moment, calls = dict(self.marks).get(mark), self._execution.calls
        self._look_at(Topic.LATE_STARTS)
        if moment is None or not calls:
            raise AssertionError
        return self._measure(Topic.LATE_STARTS, sum(call.start > moment + SAME_MOMENT for call in calls))

    def measure(self, name: str, value: float, unit: Literal["s", ""] = "") -> Measure:
        self._look_at(Topic.OWN)
        return Measure(value, name, unit, self._evidence.measurements)

    def _rests(self) -> list[float]:
        return [max(0, then.start - first.end) for first, then in pairwise(self._execution.calls)]

    def _measure(self, topic: Topic, value: float, unit: Literal["s", ""] = "") -> Measure:
        self._look_at(topic)
        return Measure(value, topic.value, unit, self._evidence.measurements)

    def _look_at(self, topic: Topic) -> None:
        self._evidence.execution, self._evidence.topic = self._execution, topic
        if not self._execution.ran_to_its_end:
            raise AssertionError
