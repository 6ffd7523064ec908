"""The few steps that tell a race or a deadlock, picked from all that a run recorded."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from grader.grading.execution import Execution
from grader.inside.protocol.reports import CONFLICTS, MODES, NO_SITE, WRITE, Detail, Place, Segment, Step
from grader.result import StoryAction

MAX_THREADS = 4


class Line(NamedTuple):
    thread: object
    label: str
    place: Place | None
    action: StoryAction
    subject: str
    value: str = ""
    remark: str = ""
    holds: tuple[int, ...] = ()


class Telling(NamedTuple):
    lines: list[Line]
    summary: str  # a sentence, in which {0} and {1} stand for the two places
    blamed: Place | None
    other: Place | None
    is_proof: bool  # it shows the fault, and not only the order in which something else went wrong


def tell_deadlock(execution: Execution) -> Telling | None:
    """Who holds which lock since which line, and who waits for it."""
    threads = list(enumerate(execution.threads))
    waiters = [(at, thread) for at, thread in threads if thread.wants is not None and thread.stack]
    holder_of = {held.lock: (at, thread, held) for at, thread in threads for held in thread.holds}
    if not (waiters := [(at, thread) for at, thread in waiters if thread.wants in holder_of]):
        return None
    # Follow the waits from one thread to a circle, or to a holder that waits for no lock.
    chain, wants = [waiters[0][0]], {at: thread.wants for at, thread in waiters}
    while chain[-1] in wants and (holder := holder_of[wants[chain[-1]]][0]) not in chain:  # type: ignore[index]
        chain.append(holder)
    circle = chain[-1] in wants
    chain = chain[chain.index(holder) :] if circle else chain[-2:]
    waiting = [at for at in chain if at in wants][:MAX_THREADS]
    held = sorted((holder_of[wants[at]] for at in waiting), key=lambda each: each[2].lock)  # type: ignore[index]
    names: dict[int | None, str] = {each[2].lock: f"lock {number}" for number, each in enumerate(held, 1)}
    lines = [Line(at, thread.label, since, "acquire", names[lock]) for at, thread, (lock, since) in held]
    for at in sorted(waiting, key=lambda at: [*(holder for holder, _, _ in held), at].index(at)):
        thread, (owner, holding, _) = execution.threads[at], holder_of[wants[at]]  # type: ignore[index]
        remark = "it holds this lock itself" if owner == at else f"{holding.label or 'another thread'} holds it"
        lines.append(Line(at, thread.label, thread.stack[-1], "wait", names[wants[at]], "", remark))
    blamed, (_, holding, (_, since)) = execution.threads[waiting[0]].stack[-1], holder_of[wants[waiting[0]]]  # type: ignore[index]
    if not circle and holding.ended and holding.stack and holding.stack[-1] != since:
        lines.insert(1, Line(chain[-1], holding.label, holding.stack[-1], "return", "", "", "it still holds the lock"))
        summary = "A thread waits{1} for a lock. Another returned{0} without releasing it."
        return Telling(lines, summary, holding.stack[-1], blamed, True)
    if not circle:
        how = "ended without releasing it" if holding.ended else "is waiting for something else"
        if not holding.ended and holding.stack:
            lines.insert(
                1, Line(chain[-1], holding.label, holding.stack[-1], "wait", "", "", "it still holds the lock")
            )
        return Telling(lines, f"A thread waits{{1}} for a lock. Another took it{{0}}, and {how}.", since, blamed, True)
    if len(chain) == 1:
        return Telling(lines, "A thread waits{0} for a lock that it took itself{1}.", blamed, since, True)
    summary = (
        f"{len(chain)} threads wait in a circle: each has taken a lock{{1}}, and waits{{0}} for the lock of the next."
    )
    return Telling(lines, summary, blamed, since, True)


def tell_race(execution: Execution, blamed: list[Place] | None) -> Telling | None:
    segments = execution.reports.of(Segment)
    steps = [step for segment in segments for step in segment.steps if step.detail]
    swapped = _swapped(execution, segments, steps)

    def doubt(triple: tuple[int, int, int]) -> tuple[bool, bool]:
        """The best is the write that the suite blames, and else one under a lock that the other did not hold."""
        write, other = _detail(steps[triple[2]]), _detail(steps[triple[1]])
        is_blamed = bool(blamed and write.place and write.place[:2] == blamed[-1][:2])
        return not is_blamed, not _hold_different_locks(write, other)

    found = list(_stale_writes(steps))
    # If the default order passed, the steps that the search swapped are the cause.
    across = (each for each in found if swapped and each[0] <= swapped[1] and swapped[0] <= each[2])
    if triple := next(across, min(found, key=doubt, default=None)):
        return _tell_stale_write(steps, *triple)
    return _tell_order(steps, *swapped) if swapped else None


def _swapped(execution: Execution, segments: list[Segment], steps: list[Step]) -> tuple[int, int] | None:
    """The position of the last step of the plan, and of the step that it got ahead of."""
    attempt = execution.attempt
    if not attempt.overtaken:
        return None
    plan = attempt.schedule.plans[-1]
    planned = [step for each in segments if each[:2] == plan[:2] for step in each.steps if step.site != NO_SITE]
    last = planned[len(plan.threads) - 1 : len(plan.threads)]
    # A call of a service is described by the step after it.
    described = next((step for each in segments for step in _from(each.steps, last) if step.detail), None)
    first = next((at for at, step in enumerate(steps) if step is described), len(steps))
    second = next((at for at in range(first + 1, len(steps)) if steps[at].thread == attempt.overtaken), None)
    return None if second is None else (first, second)


def _from(steps: list[Step], start: list[Step]) -> Iterator[Step]:
    return dropwhile(lambda step: not start or step is not start[0], steps)


def _detail(step: Step) -> Detail:
    assert step.detail
    return step.detail


def _conflict(one: Step, other: Step) -> bool:
    modes = {access - access % MODES + mode for access in one.accesses for mode in CONFLICTS.get(access % MODES, ())}
    return not modes.isdisjoint(other.accesses)


def _writes(step: Step) -> bool:
    return any(access % MODES == WRITE for access in step.accesses)


def _is_data(step: Step) -> bool:
    return _detail(step).verb in ("read", "write") or (_detail(step).verb == "call" and bool(_detail(step).value))


def _stale_writes(steps: list[Step]) -> Iterator[tuple[int, int, int]]:
    """A thread reads something, another changes it, and the first then writes it without having read it again."""
    by_thread: dict[str, list[int]] = {}
    writes: list[int] = []
    for at, step in enumerate(steps):
        if not _is_data(step):
            continue
        if _writes(step):
            own = (each for each in reversed(by_thread.get(step.thread, [])[-30:]) if _conflict(steps[each], step))
            read = next(own, None)
            if read is not None and not _writes(steps[read]) and _detail(steps[read]).label == _detail(step).label:
                later = writes[(start := bisect(writes, read)) : start + 200]
                for other in later:
                    theirs = steps[other]
                    if theirs.thread != step.thread and _conflict(theirs, steps[read]) and _conflict(theirs, step):
                        yield read, other, at
                        break
            writes.append(at)
        by_thread.setdefault(step.thread, []).append(at)


def _tell_stale_write(steps: list[Step], read: int, other: int, write: int) -> Telling:
    its_read = [
        at
        for at in range(other)
        if steps[at].thread == steps[other].thread and _is_data(steps[at]) and _conflict(steps[at], steps[write])
    ]
    chosen = sorted({read, other, write, *(at for at in its_read[-1:] if not _writes(steps[at]))})
    lines = [_line(steps[at], "its read is out of date" if at == write else "") for at in chosen]
    subject = _detail(steps[read]).subject.replace("{", "{{").replace("}", "}}")
    verb = "called" if _detail(steps[read]).verb == "call" else "read"
    summary = f"One thread {verb} `{subject}`, another changed it{{1}}, and the first then wrote{{0}} without knowing."
    ours, theirs = _detail(steps[write]).holds, _detail(steps[other]).holds
    if not _hold_different_locks(_detail(steps[write]), _detail(steps[other])):
        return Telling(lines, summary, _detail(steps[write]).place, _detail(steps[other]).place, True)
    summary = f"One thread {verb} `{subject}`, and another changed it. Each held a lock, but not the same one"
    if (removal := _removal_of_lock(steps, (steps[write], steps[other]), write)) is None:
        return Telling(
            lines, f"{summary}: one took its lock{{0}}, the other{{1}}.", theirs[-1].since, ours[-1].since, True
        )
    lines.insert(bisect(chosen, removal), _line(steps[removal], "another thread still uses this lock"))
    summary += ": a lock was removed or replaced{0} while a thread still used it."
    return Telling(lines, summary, _detail(steps[removal]).place, _detail(steps[write]).place, True)


def _hold_different_locks(one: Detail, other: Detail) -> bool:
    ours, theirs = ({held.lock for held in each.holds} for each in (one, other))
    return bool(ours and theirs and ours.isdisjoint(theirs))


def _removal_of_lock(steps: list[Step], users: tuple[Step, Step], end: int) -> int | None:
    """The first write to where those threads looked up their locks, after one of them had."""
    threads, lookups = {step.thread for step in users}, list[Step]()
    for at, step in enumerate(steps[:end]):
        if _writes(step) and any(each.thread != step.thread and _conflict(each, step) for each in lookups[-20:]):
            return at
        if step.thread in threads and _is_data(step) and re.fullmatch(r"R?Lock #\d+", _detail(step).value):
            lookups += [step] * ("[" in _detail(step).subject)
    return None


def _tell_order(steps: list[Step], first: int, second: int) -> Telling:
    """The two steps that changed places, and those beside them that touch what both threads share."""
    chosen = {first, second}
    for at, other in ((first, second), (second, first)):
        near = [
            each for each in range(max(0, at - 50), min(len(steps), at + 50)) if steps[each].thread == steps[at].thread
        ]
        theirs = [step for step in steps[max(0, at - 100) : at + 100] if step.thread == steps[other].thread]
        shared = [
            each for each in near if _is_data(steps[each]) and any(_conflict(steps[each], step) for step in theirs)
        ]
        chosen.update([each for each in shared if each < at][-1:], [each for each in shared if each > at][:1])
    lines = [
        _line(steps[at], "the other thread got ahead of this step" if at == second else "") for at in sorted(chosen)
    ]
    before = [at for at in sorted(chosen) if at < first and steps[at].thread == steps[second].thread][-1:]
    if before and (place := _detail(steps[before[0]]).place) != _detail(steps[second]).place:
        summary = "This happens when another thread runs between a thread's step{0} and its next one{1}."
        return Telling(lines, summary, place, _detail(steps[second]).place, False)
    summary = "This happens when a thread is about to take a step{0}, and another thread gets ahead of it{1}."
    return Telling(lines, summary, _detail(steps[second]).place, _detail(steps[first]).place, False)


def _line(step: Step, remark: str) -> Line:
    label, place, verb, subject, value, holds = _detail(step)
    if verb in ("acquire", "release"):
        subject, value = "a lock", subject
    value = "" if (verb, value) == ("call", "done") else value
    return Line(
        step.thread, label, place, verb, subject, value, remark, tuple(held.lock for held in holds[:MAX_THREADS])
    )
