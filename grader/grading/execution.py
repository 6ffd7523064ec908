"""What happened in one call, in seconds since it began. Checks see it through `Run`, and the diagnosis reads it."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from grader.grading.hosting.host import Host
from grader.grading.log import LoggedCall
from grader.grading.measure import Topic
from grader.grading.reports import Reports, read_origin, read_outcome, read_value
from grader.grading.search.search import Attempt
from grader.inside.protocol.host import CallLimits, Task, Trace, Work
from grader.inside.protocol.reports import (
    Counts,
    Error,
    Event,
    Launched,
    LoopRan,
    Notice,
    Origin,
    Place,
    Requested,
    Snapshot,
    ThreadState,
    Waiting,
)
from grader.inside.settings import TICKS_PER_SECOND

SAME_MOMENT = 0.01
MIN_STALL = 0.001


class Staged(NamedTuple):
    task: Task
    answer: Any
    noun: str


class Recording(NamedTuple):
    """A call as it was made. Checks that make the same call share it."""

    attempt: Attempt
    limits: CallLimits
    trace: Trace
    reports: Reports
    pauses: list[Any]  # all that the host was told, so that other services can be brought to the same state
    explained: bool


class Overlap(NamedTuple):
    most: int
    most_processes: int
    busy_seconds: float


class Execution:
    def __init__(
        self, recording: Recording, staged: dict[str, Staged], host: Host, scenario: Callable[["Execution"], str]
    ) -> None:
        self.recording, self.staged, self.host, self.describe = recording, staged, host, scenario
        self.attempt, self.limits, self.trace, self.reports, _, self.explained = recording
        trace = self.trace
        self.outcome = read_outcome(trace.outcome) if trace.ending == "finished" else None
        self.positions = {key: position for position, key in enumerate(staged, 1)}
        # Of the starts at one moment, the order given decides.
        self._work = sorted((w for w in trace.work if w.key in staged), key=lambda w: (w.start, self.positions[w.key]))
        # Work done while the module was being imported is not free.
        self._origin = min(
            [trace.began or 0, *(work.start for work in self._work), *(call.start for call in host.services.log[:1])]
        )
        self.duration = self.seconds(trace.ended)
        self.is_sequence = False  # its value is the results of several calls
        self.error_was_wanted = False
        self.row_of: Callable[[LoggedCall], str | None] = lambda _: None

    @property
    def scenario(self) -> str:
        return self.describe(self)

    @property
    def returned(self) -> bool:
        return self.outcome is not None and self.outcome.kind == "returned"

    @property
    def ran_to_its_end(self) -> bool:
        """A server is stopped when its clients are done."""
        return self.returned or self.trace.ending == "stopped" or self.error_was_wanted

    @property
    def error(self) -> Error | None:
        return self.outcome.error if self.outcome and self.outcome.kind == "raised" else None

    def may_have_a_story(self, topic: Topic) -> bool:
        """Whether running it again, with lines and values recorded, could explain a failure."""
        if self.explained or self.trace.began is None or self.trace.real_timer:
            return False
        if self.trace.ending == "deadlock" or self.attempt.schedule.plans:
            return True
        has_threads = any(not launched.pid for launched in self.reports.of(Launched))
        return has_threads and self.trace.ending != "limit" and topic in (Topic.RESULT, Topic.OWN)

    @cached_property
    def value(self) -> Any:
        """An answer that the judge never handed out does not count as one."""
        answers = {key: each.answer for key, each in self.staged.items() if isinstance(each.answer, str)}
        unearned = set(answers.values()) - {answers.get(work.key) for work in self._work if work.fate == "answers"}
        return read_value(_without(self.outcome.value, unearned)) if self.outcome and self.returned else None

    @cached_property
    def calls(self) -> list[LoggedCall]:
        """Every try at a page, a job or an operation of a service, by its start."""
        requests = {str(each.port): each.origin for each in self.reports.of(Requested)}
        calls = [self._logged(work, requests.get(work.origin) or read_origin(work.origin)) for work in self._work]
        calls += [entry.logged(self.seconds, self.duration) for entry in self.host.services.log]
        return [call._replace(number=at) for at, call in enumerate(sorted(calls, key=lambda call: call.start))]

    @property
    def failure_dealt(self) -> bool:
        return any(call.fate in ("fails", "crashes") for call in self.calls)

    @property
    def failure_staged(self) -> bool:
        return any(attempt.fate != "answers" for each in self.staged.values() for attempt in each.task.attempts)

    @property
    def all_answered(self) -> bool:
        return len({work.key for work in self._work if work.fate == "answers"}) == len(self.staged)

    @cached_property
    def names(self) -> dict[str, str]:
        """Such as "request 3", the third of those with that noun."""
        totals, so_far, names = Counter(each.noun for each in self.staged.values()), Counter[str](), {}
        for key, (_, _, noun) in self.staged.items():
            so_far[noun] += 1
            names[key] = f"{noun} {so_far[noun]}" if totals[noun] > 1 else noun
        return names

    @property
    def noun(self) -> str:
        nouns = Counter(each.noun for each in self.staged.values())
        return nouns.most_common(1)[0][0] if nouns else self.host.services.noun

    @property
    def marks(self) -> list[tuple[str, float]]:
        return [(name, self.seconds(moment)) for moment, _, name in self.trace.marks]

    @cached_property
    def notices(self) -> list[Notice]:
        return self.reports.of(Notice)

    @cached_property
    def waits(self) -> list[tuple[float, list[Place]]]:
        """From when on the caller was at which lines."""
        return [(self.seconds(moment), waiting.stack) for moment, _, waiting in self.reports.stamped(Waiting)]

    @cached_property
    def threads(self) -> list[ThreadState]:
        """Where they were at the end, with the caller first. Empty unless the call was stopped or explained."""
        return next((snapshot.threads for snapshot in reversed(self.reports.of(Snapshot))), [])

    @cached_property
    def stalls(self) -> list[tuple[float, float]]:
        """When the caller's event loop kept others waiting, by the judge's probe or by its own report."""
        periods, since = [(start, end) for start, end in self.trace.unanswered], None
        for moment, _, report in self.reports.stamped(Waiting | LoopRan):  # type: ignore[arg-type]
            if isinstance(report, Waiting) and report.loop_blocked:
                since = moment if since is None else since
            elif since is not None:
                periods, since = [*periods, (since, moment)], None
        if since is not None:
            periods.append((since, self.trace.ended))
        merged: list[tuple[float, float]] = []
        for start, end in sorted((self.seconds(start), self.seconds(end)) for start, end in periods):
            if merged and start < merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            elif end - start >= MIN_STALL:
                merged.append((start, end))
        return merged

    @cached_property
    def counts(self) -> Counts:
        """The submission's own counts can only add to the judge's."""
        seen = Counts(
            self.trace.wakeups, self.trace.most_threads, self.trace.most_processes, len(self.trace.children_left)
        )
        return Counts(*map(max, seen, *self.reports.of(Counts)[:1], seen))

    def events(self, kind: str) -> list[tuple[float, Event]]:
        return [(self.seconds(moment), each) for moment, _, each in self.reports.stamped(Event) if each.kind == kind]

    @property
    def returned_at(self) -> list[Place]:
        return [self.outcome.place] if self.outcome and self.outcome.place else []

    def launch_of(self, pids: list[int] | None) -> list[Place]:
        """The lines that started one of those processes, with 0 for any thread. None is any process."""
        launches = (each for each in self.reports.of(Launched) if (each.pid if pids is None else each.pid in pids))
        return next((each.stack for each in launches if each.stack), [])

    @cached_property
    def overlap(self) -> Overlap:
        lasting = [call for call in self.calls if call.end > call.start]
        changes = [(call.start, 1, call.process) for call in lasting] + [
            (call.end, -1, call.process) for call in lasting
        ]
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

    def _logged(self, work: Work, origin: Origin) -> LoggedCall:
        end, fate = self.trace.ended if work.end is None else work.end, work.fate
        # A client that closes its own half along with its request is still listening.
        if work.hung_up is not None and self.seconds(work.hung_up) > self.seconds(work.start) + SAME_MOMENT:
            end, fate = work.hung_up, None
        _, answer, noun = self.staged[work.key]
        start, result = self.seconds(work.start), answer if fate == "answers" else None
        return LoggedCall(
            work.key, start, self.seconds(end), fate, work.process, noun, (work.key,), result, None, *origin
        )


def _without(packed: Any, unearned: set[str]) -> Any:
    if not unearned:
        return packed
    top = [packed]
    stack = [top]
    while stack:  # without recursion, since the submission chooses the depth
        items = stack.pop()
        for at, item in enumerate(items):
            if isinstance(item, str) and item in unearned:
                items[at] = {"object": "result of work that was never done"}
            elif isinstance(item, list | dict):
                stack += (
                    [item] if isinstance(item, list) else [inner for inner in item.values() if isinstance(inner, list)]
                )
    return top[0]
