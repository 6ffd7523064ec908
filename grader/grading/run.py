"""One call of the submission, as a hidden suite sees it. docs/suites.md describes it."""

from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import msgspec

from grader.course.manifest import Limits
from grader.grading.measure import Measure, Topic
from grader.grading.testimony import Notice, Outcome, read, unwrap
from grader.inside.settings import TICKS_PER_SECOND
from grader.result import Measurement
from grader.sandbox.trace import Fate, Task, Trace, Work

SAME_MOMENT = 0.01


class Evidence:
    """What one check looked at. The last thing that it looked at is what it failed on."""

    def __init__(self) -> None:
        self.run: Run | None = None
        self.topic = Topic.RESULT
        self.measurements: list[Measurement] = []
        self.compared: tuple[Any, Any] | None = None
        self.wanted_error = ""


class Piece(NamedTuple):
    """One try at a page or job, as the judge saw it, in seconds since the call began."""

    key: str
    start: float
    end: float  # when it ended or was given up, or else when the call did
    fate: Fate | None  # None if it did not run to its end
    process: int


class Overlap(NamedTuple):
    most: int
    most_processes: int
    busy_seconds: float


class Run:
    def __init__(self, trace: Trace, limits: Limits, tasks: dict[str, Task], evidence: Evidence) -> None:
        self.trace, self.limits, self.tasks = trace, limits, tasks
        self._evidence = evidence
        evidence.run = self
        self.outcome = (read(trace.outcome, Outcome) if trace.ending == "finished" else None) or Outcome()
        self.notices = [notice for text in trace.notices if (notice := read(text, Notice))]
        self.positions = {key: position for position, key in enumerate(tasks, 1)}
        # Of starts at one moment, which reached the judge first is chance, so the order given decides.
        seen = sorted((w for w in trace.work if w.key in tasks), key=lambda w: (w.start, self.positions[w.key]))
        # Work done while the module was being imported is not free.
        self._origin = min([trace.began or 0, *(work.start for work in seen)])
        self.duration = self.seconds(trace.ended)
        self.pieces = [self._piece(work) for work in seen]
        self._answered = {work.key for work in seen if work.fate == "answers"}
        self.failure_dealt = any(work.fate in ("fails", "crashes") for work in seen)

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
    def work(self) -> list[Piece]:
        """In the order of their starts."""
        self._look_at(Topic.OWN)
        return self.pieces

    @property
    def marks(self) -> list[tuple[str, float]]:
        self._look_at(Topic.OWN)
        return [(name, self.seconds(moment)) for name, moment in self.trace.marks]

    @property
    def work_order(self) -> list[str]:
        """The jobs, or the paths of the pages, in the order in which they were started."""
        self._look_at(Topic.WORK_ORDER)
        return [piece.key for piece in self.pieces]

    @property
    def elapsed(self) -> Measure:
        return self._measure(Topic.ELAPSED, self.duration, "s")

    @property
    def longest_stall(self) -> Measure:
        """The longest that another client of the caller's event loop had to wait."""
        return self._measure(Topic.STALL, max((end - start for start, end in self.stalls), default=0), "s")

    @property
    def processes(self) -> Measure:
        """How many processes ran a job."""
        return self._measure(Topic.PROCESSES, len({piece.process for piece in self.pieces} - {0}))

    @property
    def most_at_once(self) -> Measure:
        return self._measure(Topic.AT_ONCE, self.overlap.most)

    @property
    def most_threads(self) -> Measure:
        """The most threads that existed at once, in all processes, the caller's included."""
        return self._measure(Topic.THREADS, self.trace.most_threads)

    @property
    def most_children(self) -> Measure:
        """The most processes that were alive at once beside the caller's."""
        return self._measure(Topic.CHILDREN, self.trace.most_processes)

    @property
    def children_left(self) -> Measure:
        """The processes that were still running, or not yet waited for, when the call ended."""
        return self._measure(Topic.CHILDREN_LEFT, self.trace.children_left)

    @property
    def wakeups(self) -> Measure:
        """How often a timer ran out or a loop spun: the cost of waiting by polling."""
        return self._measure(Topic.WAKEUPS, self.trace.wakeups)

    @property
    def repeats(self) -> Measure:
        """How often a page or job was started again."""
        return self._measure(Topic.REPEATS, len(self.pieces) - len({piece.key for piece in self.pieces}))

    @property
    def shortest_rest(self) -> Measure:
        """From the end of one piece of work to the start of the next; 0 where they overlap."""
        return self._measure(Topic.SHORTEST_REST, min(self._rests(), default=0), "s")

    @property
    def longest_rest(self) -> Measure:
        return self._measure(Topic.LONGEST_REST, max(self._rests(), default=0), "s")

    def starts_after(self, mark: str) -> Measure:
        """How much work started after a driver's mark. If the mark never came, the check fails."""
        moment = dict(self.marks).get(mark)
        self._look_at(Topic.LATE_STARTS)
        if moment is None or not self.pieces:
            raise AssertionError
        return self._measure(Topic.LATE_STARTS, sum(piece.start > moment + SAME_MOMENT for piece in self.pieces))

    def measure(self, name: str, value: float, unit: Literal["s", ""] = "") -> Measure:
        """A number of the suite's own, which reports show against what it was compared with."""
        self._look_at(Topic.OWN)
        return Measure(value, name, unit, self._evidence.measurements)

    # What the diagnosis reads. None of these leaves evidence.

    @property
    def returned(self) -> bool:
        return self.outcome.value is not msgspec.UNSET

    @cached_property
    def value(self) -> Any:
        def answers(keys: Any) -> set[str]:
            return {answer for key in keys if isinstance(answer := self.tasks[key].answer, str)}

        return unwrap(self.outcome.value, unearned=answers(self.tasks) - answers(self._answered))

    @property
    def all_answered(self) -> bool:
        return len(self._answered) == len(self.tasks)

    @cached_property
    def names(self) -> dict[str, str]:
        """Such as "request 3", the third of those with that noun."""
        totals, so_far, names = Counter(task.noun for task in self.tasks.values()), Counter[str](), {}
        for key, task in self.tasks.items():
            so_far[task.noun] += 1
            names[key] = f"{task.noun} {so_far[task.noun]}" if totals[task.noun] > 1 else task.noun
        return names

    @cached_property
    def stalls(self) -> list[tuple[float, float]]:
        return [(self.seconds(start), self.seconds(end)) for start, end in self.trace.stalls]

    @cached_property
    def overlap(self) -> Overlap:
        changes = [(piece.start, 1, piece.process) for piece in self.pieces if piece.end > piece.start]
        changes += [(piece.end, -1, piece.process) for piece in self.pieces if piece.end > piece.start]
        running: Counter[int] = Counter()
        most = most_processes = 0
        busy = last = 0.0
        for moment, change, process in sorted(changes):  # at one moment, ends sort before starts
            busy += moment - last if running.total() else 0
            running[process] += change
            last = moment
            most, most_processes = max(most, running.total()), max(most_processes, len(+running))
        return Overlap(most, most_processes, busy)

    def seconds(self, ticks: int) -> float:
        return max(0, ticks - self._origin) / TICKS_PER_SECOND

    def _piece(self, work: Work) -> Piece:
        end, fate = self.trace.ended if work.end is None else work.end, work.fate
        # A client that closes its own half along with its request is still listening.
        if work.hung_up is not None and self.seconds(work.hung_up) > self.seconds(work.start) + SAME_MOMENT:
            end, fate = work.hung_up, None
        return Piece(work.key, self.seconds(work.start), self.seconds(end), fate, work.process)

    def _rests(self) -> list[float]:
        return [max(0, then.start - first.end) for first, then in pairwise(self.pieces)]

    def _measure(self, topic: Topic, value: float, unit: Literal["s", ""] = "") -> Measure:
        self._look_at(topic)
        return Measure(value, topic.value, unit, self._evidence.measurements)

    def _look_at(self, topic: Topic, needs_return: bool = True) -> None:
        self._evidence.run, self._evidence.topic = self, topic
        if needs_return and not self.returned:
            raise AssertionError
