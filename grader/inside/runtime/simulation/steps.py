"""The record of which thread touched what. The host finds races in it, and plans other orders from them.

A switch costs no simulated time, so only the steps of one instant can change places. Each instant is a *segment*.
"""

import builtins
import sys
import weakref
from collections.abc import Callable, Hashable
from typing import Any

from grader.inside.protocol.encoding import Message
from grader.inside.protocol.reports import (
    ACQUIRE,
    CONFLICTS,
    MODES,
    NO_SITE,
    READ,
    WRITE,
    Detail,
    HeldLock,
    Place,
    Segment,
    Step,
    TiesMatter,
)
from grader.inside.runtime.events import running_task
from grader.inside.runtime.frames import innermost_places, stack_of
from grader.inside.runtime.inspection import label_of
from grader.inside.runtime.loader import WATCHED, hooks
from grader.inside.runtime.outcome import last_return
from grader.inside.runtime.peeking import brief
from grader.inside.runtime.simulation.scheduler import Thread, scheduler

MAX_STEPS, MAX_STEPS_EXPLAINED = 20_000, 4000  # in one process
LOCK_STEPS = 200  # for each thread in each instant
REPEATED_READS = 2
Description = tuple[Any, str, Callable[[], object] | None]  # the verb, the subject, and how to get the value
_builtins = vars(builtins)


class Recorder:
    report: Callable[[Message], None]

    def __init__(self) -> None:
        self.budgets: list[int] = []
        self._unwatched: list[int] = []
        self.start(0, explain=False)

    def start(self, process: int, explain: bool) -> None:
        self.process, self.explain = process, explain
        self.recording = self.has_other_processes = self.ties_matter = False
        self.wakeups = 0  # how many things have woken tasks in this instant
        self.holders: dict[int, tuple[Thread, Place, object]] = {}  # by the lock's id, when explaining
        self.left = _builtins[WATCHED] = self._unwatched  # the runs of each statement that are still to be watched
        self._time, self._room = 0, MAX_STEPS_EXPLAINED if explain else MAX_STEPS
        self._steps: list[Step] = []
        self._held_back: list[Segment] = []
        self._objects: dict[int, tuple[Any, dict[Hashable, int]]] = {}
        self._resources = 0
        self._released: dict[int, set[int]] = {}
        self._writers: dict[int, object] = {}
        self._unfinished: tuple[list[Step], int, Callable[[], object]] | None = None
        self._running: Thread | None = None
        self._returned: object = None
        self._labels: dict[Thread, tuple[object, str]] = {}

    def loaded(self, budgets: list[int]) -> None:
        self.budgets, self._unwatched = budgets, [0] * len(budgets)
        for thread in scheduler.alive.values():
            thread.budgets = None
        self.left = _builtins[WATCHED] = self._unwatched
        if scheduler.threads:
            self.on_turn(scheduler.holder)

    def watch(self) -> None:
        """From now on in this instant, there is someone to share with."""
        if not self.recording and self._room > 0 and scheduler.threads:
            self.recording = True
            self.on_turn(scheduler.holder)

    def on_turn(self, thread: Thread) -> None:
        if self.explain:
            self.finish_description()
            self.note_return()
            self._running = thread
        if self.recording and thread.budgets is None:
            thread.budgets, thread.lock_budget = self.budgets.copy(), LOCK_STEPS
        self.left = _builtins[WATCHED] = (self.recording and thread.budgets) or self._unwatched

    def note_return(self) -> None:
        if (returned := getattr(hooks, "returned", None)) is not self._returned and self._running:
            self._running.returned, self._returned = last_return(), returned

    def woke_tasks(self, count: int) -> None:
        self.wakeups += count
        if self.wakeups > 1 and not self.ties_matter:
            self.watch()

    # Resources.

    def resource(self, owner: object, key: Hashable = None) -> int:
        """Its number, times MODES."""
        entry = self._objects.get(id(owner))
        if entry is None or not (entry[0] is owner or (type(entry[0]) is _Weak and entry[0]() is owner)):
            # Kept alive if need be, since its id must not be used again.
            entry = self._objects[id(owner)] = _Weak(owner) if type(owner).__weakrefoffset__ else owner, {}
        if (number := entry[1].get(key)) is None:
            self._resources += MODES
            number = entry[1][key] = self._resources
        return number

    def hand_over(self, me: Thread, owner: object, key: Hashable = None) -> None:
        """What this thread has done comes before what the one who calls `take_over` does next."""
        self._released[self.resource(owner, key)] = me.history()

    def take_over(self, me: Thread, owner: object, key: Hashable = None) -> None:
        me.after.update(self._released.get(self.resource(owner, key), ()))

    def drop_garbage(self) -> None:
        """Before the process waits, so that a file which only we keep alive is closed."""
        if not self.explain:
            for key in [key for key, entry in self._objects.items() if _only_we_hold(entry)]:
                self._objects.pop(key, None)

    # Steps.

    def take_step(self, me: Thread, site: int, accesses: list[int], description: Description | None) -> None:
        if self._is_repeated_read(me, site, accesses):
            return
        if len(scheduler.alive) > 1:
            me.next_step = site, accesses
            scheduler.step(me)
        self.record(me, site, accesses, description)

    def _is_repeated_read(self, me: Thread, site: int, accesses: list[int]) -> bool:
        """A loop that only polls would otherwise give one more order for each of its turns."""
        if accesses[-1] % MODES != READ:
            me.reads.clear()
            return False
        me.reads[site, accesses[-1]] = count = me.reads.get((site, accesses[-1]), 0) + 1
        return count > REPEATED_READS

    def record(self, me: Thread, site: int, accesses: list[int], description: Description | None) -> None:
        me.next_step = None
        scheduler.took_step(me)
        if not self.recording:
            return
        if self.wakeups > 1:
            self._note_tasks(me, accesses)
        self._steps.append(Step(me.name, site, accesses, [*me.after]))
        me.after.clear()
        me.last_step = len(self._steps) - 1
        if description:
            self.describe(me, description)
        self._room -= 1
        if self._room <= 0:
            self.recording = False
            self.on_turn(me)

    def add_to_last_step(self, me: Thread, access: int) -> None:
        if me.last_step >= 0:
            self._steps[me.last_step].accesses.append(access)

    def note_insertion(self, me: Thread, mapping: object) -> None:
        """Insertions of different keys do not conflict, but a dictionary remembers their order."""
        self._note_writer(self.resource(mapping, _ORDER), running_task() or me)

    def _note_tasks(self, me: Thread, accesses: list[int]) -> None:
        if task := running_task():
            for access in accesses:
                if access % MODES == WRITE:
                    self._note_writer(access, task)

    def _note_writer(self, resource: int, writer: object) -> None:
        if self._writers.setdefault(resource, id(writer)) != id(writer) and not self.ties_matter:
            self.ties_matter = True
            self.report(TiesMatter())

    # Descriptions.

    def describe(self, me: Thread, description: Description) -> Callable[[str], None]:
        """Of the latest step. Returns a function that sets its value."""
        self.finish_description()
        verb, subject, value_of = description
        stack, steps, at = stack_of(sys._getframe()), self._steps, len(self._steps) - 1
        own = innermost_places(20)
        call = [id(frame) for frame in stack if frame.f_code.co_name in [place.function for place in own[:2]]][:2]
        if self._labels.get(me, (None,))[0] != (call, own[:1] and own[0].function) or not own:
            self._labels[me] = (call, own[:1] and own[0].function), label_of(stack)
        places = own or me.origin
        holds = [HeldLock(self.resource(lock), since) for holder, since, lock in self.holders.values() if holder is me]
        steps[at] = steps[at]._replace(
            detail=Detail(self._labels[me][1], places[-1] if places else None, verb, subject, "", holds)
        )
        if value_of:
            self._unfinished = steps, at, value_of
            if verb == "read":  # a write's value is known only after the step
                self.finish_description()
        return lambda value: _set_value(steps, at, value)

    def label(self, thread: Thread) -> str:
        return self._labels.get(thread, (None, ""))[1]

    def add_description(self, me: Thread, accesses: list[int], description: Description) -> Callable[[str], None]:
        """A line of the story at which the turn cannot pass."""
        self._steps.append(Step(me.name, NO_SITE, accesses, []))
        self._room -= 1
        return self.describe(me, description)

    def finish_description(self) -> None:
        if self._unfinished:
            (steps, at, value_of), self._unfinished = self._unfinished, None
            _set_value(steps, at, brief(value_of()))

    # Segments.

    def next_instant(self, time: int) -> None:
        self._end_segment()
        self._time, self._steps, self.wakeups = time, [], 0
        self._released, self._writers = {}, {}
        if not self.explain:
            self._objects = {}
        for thread in scheduler.alive.values():
            thread.after.clear()
            thread.reads.clear()
            thread.last_step, thread.budgets = -1, None
        is_telling = self.explain and self.recording  # the last thread that is left may end the story
        self.recording = self._room > 0 and (len(scheduler.alive) > 1 or self.has_other_processes or is_telling)

    def finish(self) -> None:
        self._end_segment()
        self._steps, self.recording = [], False
        while self._held_back:
            self.report(self._held_back.pop(0))

    def _end_segment(self) -> None:
        self.finish_description()
        if not self._steps:
            return
        pending = []
        for thread in scheduler.alive.values():
            if thread.lock_step:
                lock, site = thread.lock_step
                pending.append(Step(thread.name, site, [self.resource(lock) + ACQUIRE], [*thread.after]))
            elif thread.next_step:
                pending.append(Step(thread.name, *thread.next_step, [*thread.after]))
        segment = Segment(self.process, self._time, self._steps, pending)
        if self.explain:  # the results of its calls may be yet to come
            self._held_back.append(segment)
        elif _has_conflict(self._steps + pending):
            self.report(segment)


class _Weak(weakref.ref[Any]):
    __slots__ = ()


def _only_we_hold(entry: tuple[Any, object]) -> bool:
    return type(entry[0]) is not _Weak and sys.getrefcount(entry[0]) <= 2


def _set_value(steps: list[Step], at: int, value: str) -> None:
    detail = steps[at].detail
    steps[at] = steps[at]._replace(detail=detail and detail._replace(value=value))


def _has_conflict(steps: list[Step]) -> bool:
    users: dict[int, set[str]] = {}
    for step in steps:
        for access in step.accesses:
            users.setdefault(access, set()).add(step.thread)
    return any(
        len(threads | users[other]) > 1
        for access, threads in users.items()
        for mode in CONFLICTS[access % MODES]
        if (other := access - access % MODES + mode) in users
    )


_ORDER = object()
recorder = Recorder()
