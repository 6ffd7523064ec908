"""Whether a loop is computing or waiting, judged by what it is seen to change. Only counts of turns decide.

The instrumentation has a loop call a hook every so many turns; instrument/exits.py says what its exits depend on.
"""

import builtins
from enum import Enum
from types import FrameType, FunctionType
from typing import Any

from grader.inside.runtime.fingerprint import Fingerprint
from grader.inside.runtime.peeking import MISSING, SCALARS, attribute_of

FIRST_INTERVAL, MAX_INTERVAL = 50, 20_000
MAX_INTERVAL_WITH_CLOCK = 2000  # so that the loop is seen to compute before its clock readings start to cost time
FREE_TURNS_WITHOUT_EXIT, FREE_TURNS = 50_000, 1_000_000

Path = tuple[str, ...]  # a name and its attributes


class Progress(Enum):
    UNKNOWN = "It has waited since the last look, or this is the first."
    COMPUTING = "It changes what all of its exits depend on."
    POLLING = "It changes something, and keeps asking a question whose answer stays the same."
    NO_EXIT = "It changes something, but only someone else can end it."
    STUCK = "It changes nothing."


_intervals: dict[int, int] = {}  # by loop, so that an inner loop that was seen to compute is left alone


class LoopWatch:
    """For one run of one loop."""

    def __init__(self, loop: tuple[Any, ...]) -> None:
        self._loop = id(loop)
        self._exits, self._calls, self._rest, self._derived, self.may_raise, self.awaits = loop[:6]
        self._has_calls = self.may_raise
        self.checks_per_turn: int = loop[6]
        self.interval = FIRST_INTERVAL
        self.turns = 0
        self.progress = Progress.UNKNOWN
        self.read_clock = self.has_given_way = False
        self._activity, self._readings, self._polls = -1, 0, 0
        self._before: list[Fingerprint] = []

    @property
    def waits_for_others(self) -> bool:
        return self.progress is Progress.NO_EXIT and self.turns >= FREE_TURNS_WITHOUT_EXIT

    def look(self, frame: FrameType, activity: int, clock_readings: int, polls: int = 0) -> Progress:
        """`activity` changes when the thread waits, or gets something from outside."""
        self.read_clock, self._readings = clock_readings != self._readings, clock_readings
        has_polled, self._polls = polls != self._polls and not self.awaits, polls
        if activity != self._activity:
            self._activity, self._before, self.turns, self.progress = activity, [], 0, Progress.UNKNOWN
            self.interval, self.has_given_way = _intervals.get(self._loop, FIRST_INTERVAL), False
            return self.progress
        self.turns += self.interval
        if self._exits == [None]:
            self.progress = Progress.COMPUTING
        else:
            before, self._before = self._before, self._fingerprints(frame)
            self.progress = self._compare(frame, before, self._before, has_polled) if before else Progress.UNKNOWN
        if self.progress is Progress.STUCK:
            self.interval = _intervals[self._loop] = FIRST_INTERVAL
        elif self.progress is not Progress.UNKNOWN:
            longest = MAX_INTERVAL_WITH_CLOCK if self.read_clock else MAX_INTERVAL
            self.interval = _intervals[self._loop] = min(4 * self.interval, longest)
        return self.progress

    def _fingerprints(self, frame: FrameType) -> list[Fingerprint]:
        variables = frame.f_locals
        groups = [self._rest, self._calls, *(paths or () for paths in self._exits)]
        # What is worked out anew from the clock on each turn always differs, and is no progress.
        ignored = self._derived if self.read_clock else ()
        return [
            Fingerprint(
                [value for path in paths if path[0] not in ignored for value in _follow(path, variables, frame)[1]]
            )
            for paths in groups
        ]

    def _compare(
        self, frame: FrameType, before: list[Fingerprint], now: list[Fingerprint], has_polled: bool
    ) -> Progress:
        rest_same, calls_same, *same = (old.parts == new.parts for old, new in zip(before, now, strict=True))
        self.may_raise = self._has_calls and not (calls_same and now[1].complete)  # equal inputs end in equal ways
        same = [is_same and paths is not None for is_same, paths in zip(same, self._exits, strict=True)]
        if same and not any(same):
            return Progress.COMPUTING
        # Large data may change unseen, but a loop that shows no change and polls files in vain is waiting for them.
        if has_polled and rest_same and calls_same and all(same):
            return Progress.STUCK
        if not all(same) or not all(exit.complete for exit in now[2:]):
            return Progress.POLLING
        if rest_same and calls_same and now[0].complete and now[1].complete:
            return Progress.STUCK
        # A function that it calls may be on its way to changing what an exit depends on.
        variables = frame.f_locals
        anchors = {anchor for paths in self._exits for path in paths for anchor in _follow(path, variables, frame)[0]}
        reachable = not (calls_same and now[1].complete) and not anchors.isdisjoint(now[1].reached)
        return Progress.POLLING if reachable else Progress.NO_EXIT


def _follow(path: Path, variables: Any, frame: FrameType) -> tuple[list[object], list[Any]]:
    """What has to be reached to change the path's value, and the values that stand for it."""
    name, *attributes = path
    value = variables.get(name, frame.f_globals.get(name, vars(builtins).get(name, MISSING)))
    anchor: object = name
    for attribute in attributes:
        inner = attribute_of(value, attribute)
        is_method = type(inner) is FunctionType or hasattr(type(inner), "__get__")
        if inner is MISSING or (is_method and not isinstance(value, type(builtins))):
            return [anchor, id(value)], [value, inner if type(inner) in (FunctionType, property) else None]
        anchor, value = id(value), inner
    if type(value) in SCALARS:
        return [anchor], [value]
    return ([] if callable(value) else [anchor, id(value)]), [value]
