"""The schedules to try for one call. Each depends only on what the runs before it did, so a search repeats exactly."""

import heapq
import itertools
from collections import Counter
from collections.abc import Generator, Iterator
from typing import NamedTuple

from grader.course.manifest import SearchBudget
from grader.grading.reports import Reports
from grader.grading.search.races import Instant, Race
from grader.inside.protocol.host import Trace
from grader.inside.protocol.process import Plan, Schedule
from grader.inside.protocol.reports import Launched, Segment, Shared, TiesMatter

MAX_STEPS_ANALYSED = 20_000  # of one run
# A small scenario is searched until no order is left. A larger one gets a share of the budget.
SMALL_THREADS, SMALL_THREADS_IN_ONE_INSTANT, SMALL_RACES, SMALL_STEPS = 3, 5, 40, 250
MANY_THREADS_SHARE = 1 / 10  # of a small scenario with more than SMALL_THREADS, whose orders may be thousands
LARGE_SHARE, MIN_SCHEDULES = 1 / 40, 3
PROCESSES_SHARE, COSTLY_STEPS = 1 / 100, 1500  # a call with processes that share something, or that starts programs
RANDOM_SCHEDULES = 2
MAX_CPU_SECONDS = 60  # for computing that no count shows, such as a long call into C


class Attempt(NamedTuple):
    schedule: Schedule
    preemptions: int = 0
    overtaken: str = ""  # the thread that the last step of its last plan gets ahead of


class _Candidate(NamedTuple):
    preemptions: int
    serial: int
    parent: Schedule
    instant: Instant
    race: Race

    @property
    def sites(self) -> tuple[int, int]:
        return self.instant.steps[self.race.first].site, self.instant.steps[self.race.second].site


class Search:
    def __init__(self, budget: SearchBudget) -> None:
        self._budget = budget
        self.schedules = self.steps = 0
        self.costs: list[int] = []  # in steps, of each run
        self.complete = False
        self._cpu_seconds = 0.0
        self._candidates: list[_Candidate] = []
        self._serials = itertools.count()
        self._runs_with: dict[int, int] = {}  # by a step's id, a bit for each run that took that step
        self._planned: set[frozenset[int]] = set()
        self._small, self._starts_programs, self._threads = True, False, 0
        self._tasks_share = self._processes_share = False
        self._attempts = self._all_attempts()

    def next_attempt(self) -> Attempt | None:
        """Call `add` with its trace before asking for another."""
        return next(self._attempts, None)

    def add(self, attempt: Attempt, trace: Trace, reports: Reports) -> None:
        segments = reports.of(Segment)
        programs = sum(launched.is_program for launched in reports.of(Launched))
        cost = 40 + 3 * trace.clock_steps + 60 * (trace.processes - 1) + 1200 * programs + trace.checks // 1000
        cost += sum(len(segment.steps) for segment in segments) // 4
        self.schedules, self.steps = self.schedules + 1, self.steps + cost
        self.costs.append(cost)
        self._cpu_seconds += trace.cpu_seconds
        users = Counter(key for _, key in {(process, shared.key) for _, process, shared in reports.stamped(Shared)})
        self._processes_share |= any(count > 1 for count in users.values())
        self._tasks_share |= bool(reports.of(TiesMatter))
        if attempt.schedule.ties == "default" and not attempt.schedule.seed:
            self._find_races(attempt, segments)
        if self.schedules == 1:
            self._starts_programs = programs > 1
            self._threads = len({each.instant.steps[at].thread for each in self._candidates for at in each.race})
            one_instant = len({each.instant for each in self._candidates}) <= 1
            few_threads = self._threads <= (SMALL_THREADS_IN_ONE_INSTANT if one_instant else SMALL_THREADS)
            self._small = few_threads and len(self._candidates) <= SMALL_RACES and cost <= SMALL_STEPS

    def _find_races(self, attempt: Attempt, segments: list[Segment]) -> None:
        past, room = 0, MAX_STEPS_ANALYSED
        for segment in sorted(segments, key=lambda segment: (segment.time, segment.process)):
            if (room := room - len(segment.steps) - len(segment.pending)) < 0:
                break
            instant = Instant(segment, past)
            past = hash((past, instant.digest))
            for id in instant.ids:
                self._runs_with[id] = self._runs_with.get(id, 0) | 1 << self.schedules
            for race in instant.races:
                preemptions = attempt.preemptions + instant.preempts(race)
                heapq.heappush(
                    self._candidates, _Candidate(preemptions, next(self._serials), attempt.schedule, instant, race)
                )

    def _all_attempts(self) -> Iterator[Attempt]:
        yield Attempt(Schedule())
        if self._processes_share and self._budget.schedules > 1:
            yield Attempt(Schedule(ties="interleaved"))
        if has_reversed := self._processes_share and self._has_budget():
            yield Attempt(Schedule(ties="reversed"))
        skipped = yield from self._reversals()
        if self._tasks_share and not has_reversed and self._has_budget():
            yield Attempt(Schedule(ties="reversed"))
        self.complete = not (skipped or self._candidates)
        for seed in range(1, 1 if self.complete else RANDOM_SCHEDULES + 1):
            if self._has_budget(extra=seed == 1 and not self._has_processes):
                yield Attempt(Schedule(seed=seed))

    def _reversals(self) -> Generator[Attempt, None, bool]:
        """New pairs of places first, so that the many orders of one lock cannot crowd out a race elsewhere.

        Within each group, fewest pre-emptions first. Returns whether any race was passed over.
        """
        tried: set[tuple[int, int]] = set()
        repeats: list[_Candidate] = []
        last_of_sites: dict[tuple[int, int], _Candidate] = {}
        while (queue := self._candidates or repeats) and self._has_budget():
            candidate = heapq.heappop(queue)
            if queue is not repeats and candidate.sites in tried:
                if self._small:
                    heapq.heappush(repeats, candidate)
                elif not candidate.parent.plans:
                    last_of_sites[candidate.sites] = max(
                        candidate, last_of_sites.get(candidate.sites, candidate), key=lambda each: each.serial
                    )
            elif attempt := self._attempt_for(candidate):
                tried.add(candidate.sites)
                yield attempt
        # A fault may need the last item, as when two workers both see that one is left.
        for candidate in last_of_sites.values():
            if self._has_budget() and (attempt := self._attempt_for(candidate)):
                yield attempt
        return bool(repeats) or (not self._small and bool(tried))

    def _attempt_for(self, candidate: _Candidate) -> Attempt | None:
        """None if some run has begun with those steps already. Its own races lead to the rest."""
        instant = candidate.instant
        reversal, runs = instant.reversal(candidate.race), -1
        for id in reversal.ids:
            runs &= self._runs_with.get(id, 0)
        if runs or frozenset(reversal.ids) in self._planned:
            return None
        self._planned.add(frozenset(reversal.ids))
        process, time = instant.segment[:2]
        earlier = [plan for plan in candidate.parent.plans if (plan.time, plan.process) < (time, process)]
        schedule = Schedule([*earlier, Plan(process, time, reversal.threads)])
        return Attempt(schedule, candidate.preemptions, instant.steps[candidate.race.first].thread)

    @property
    def _has_processes(self) -> bool:
        return self._processes_share or self._starts_programs

    def _has_budget(self, extra: bool = False) -> bool:
        if self._small:
            share = 1 if self._threads <= SMALL_THREADS else MANY_THREADS_SHARE
        else:
            share = PROCESSES_SHARE if self._has_processes else LARGE_SHARE
        at_least = MIN_SCHEDULES - (self._has_processes and self.costs[0] > COSTLY_STEPS)
        affordable = extra or self.steps < self._budget.steps * share or self.schedules < at_least
        return affordable and self.schedules < self._budget.schedules and self._cpu_seconds < MAX_CPU_SECONDS
