"""The races in one instant of a run, and the plan that reverses each (dynamic partial-order reduction).

A step *happens before* another if it is an earlier step of the same thread, made the other possible, or conflicts
with it and came first. Two conflicting steps *race* if nothing else orders them. A step's id is a hash of all that
happens before it, so equal ids in two runs mean that the step saw the same past.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grader.inside.protocol.reports import ACQUIRE, CONFLICTS, MODES, RELEASE, Segment, Step


class Race(NamedTuple):
    first: int  # positions among the steps, which the pending steps follow
    second: int


class Reversal(NamedTuple):
    threads: list[str]  # the plan
    ids: list[int]  # of each thread's last step in it


class _Accesses:
    """The latest step of each thread, for each resource and mode."""

    def __init__(self) -> None:
        self._latest: dict[int, dict[str, int]] = {}

    def add(self, position: int, step: Step) -> None:
        for access in step.accesses:
            self._latest.setdefault(access, {})[step.thread] = position

    def conflicts(self, step: Step) -> Iterator[tuple[int, bool]]:
        """Each position, and whether the two can change places. A lock cannot be taken before its release."""
        for access in step.accesses:
            mode = access % MODES
            for other in CONFLICTS.get(mode, ()):
                for thread, position in self._latest.get(access - mode + other, {}).items():
                    if thread != step.thread:
                        yield position, (mode, other) != (ACQUIRE, RELEASE)


class Instant:
    def __init__(self, segment: Segment, past: int) -> None:
        """`past` is a hash of the orders that earlier instants had."""
        self.segment, self.steps = segment, segment.steps + segment.pending
        self.ids: list[int] = []
        self.races: list[Race] = []
        self._past = hash((past, segment.process, segment.time))
        self._before: list[int] = []  # for each step, a bit for each that happens before it
        self._enabling: list[list[int]] = []
        accesses, latest = _Accesses(), dict[str, int]()
        for position, step in enumerate(self.steps):
            taken = min(position, len(segment.steps))
            enabling = [each for each in (latest.get(step.thread, -1), *step.after) if 0 <= each < taken]
            conflicts = list(accesses.conflicts(step))
            reversible = sorted({each for each, can_swap in conflicts if can_swap})
            ordered = self._closure(enabling)
            for each in reversible:
                ordered |= self._before[each]
            self.races += [Race(each, position) for each in reversible if not ordered >> each & 1]
            self._enabling.append(enabling)
            if position < len(segment.steps):
                earlier = [*enabling, *(each for each, _ in conflicts)]
                self.ids.append(self._id(step, earlier))
                self._before.append(self._closure(earlier))
                accesses.add(position, step)
                latest[step.thread] = position
        self.digest = hash(frozenset(self.ids[position] for position in latest.values()))

    def preempts(self, race: Race) -> bool:
        """Whether reversing it stops a thread that was running."""
        return race.first > 0 and self.steps[race.first - 1].thread == self.steps[race.first].thread

    def reversal(self, race: Race) -> Reversal:
        """All steps that do not depend on the first, and then the second."""
        kept = [at for at, before in enumerate(self._before) if at != race.first and not before >> race.first & 1]
        second, accesses, latest = self.steps[race.second], _Accesses(), dict[str, int]()
        for position in kept:
            accesses.add(position, self.steps[position])
            latest[self.steps[position].thread] = self.ids[position]
        earlier = [*self._enabling[race.second], *(each for each, _ in accesses.conflicts(second))]
        latest[second.thread] = self._id(second, earlier)
        return Reversal([*(self.steps[position].thread for position in kept), second.thread], list(latest.values()))

    def _closure(self, positions: Iterable[int]) -> int:
        bits = 0
        for position in positions:
            bits |= self._before[position] | 1 << position
        return bits

    def _id(self, step: Step, earlier: list[int]) -> int:
        indirect = 0
        for position in earlier:
            indirect |= self._before[position]
        return hash((self._past, step.thread, frozenset(self.ids[at] for at in earlier if not indirect >> at & 1)))
