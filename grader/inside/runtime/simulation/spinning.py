"""Sleeping, and busy-waiting, which never blocks and so would stop the clock. Here a waiting loop gives way."""

import sys

from grader.inside.protocol.process import Computed
from grader.inside.runtime import link
from grader.inside.runtime.loader import compiled, hooks
from grader.inside.runtime.loops import FREE_TURNS, LoopWatch, Progress
from grader.inside.runtime.patching import Function
from grader.inside.runtime.simulation.page import now_ticks, to_ticks
from grader.inside.runtime.simulation.scheduler import Thread, scheduler

# Ordinary code reads the clock often, so polling it costs next to nothing until it is plainly a wait.
READINGS_PER_PAUSE_AT_FIRST, READINGS_PER_PAUSE = 1000, 100
MIN_PAUSE, MAX_PAUSE = 100, 10_000  # ticks
PLAINLY_WAITING = 20 * MIN_PAUSE
OVERSHOOT = 0.05

SHORT_SLEEP = 5000
MIN_SLEEP = 50  # Linux's timer slack

TURNS_BEFORE_GIVING_WAY = 100_000  # to other threads, which costs no time
TURNS_BETWEEN_EVENTS = 2000
TURNS_PER_PAUSE = 5
CHECKS_PER_REPORT, POLLS_PER_REPORT = 200_000, 1000


class Spinner:
    """How one thread has been polling the clock."""

    def __init__(self) -> None:
        self.all_readings = self.own_waits = self.seen = 0
        self.restart()

    def restart(self) -> None:
        self.readings = self.paused = self.credit = 0

    def restart_if_slept(self) -> None:
        # Time moves only while every thread waits, so a thread that finds it moved was not spinning.
        if (now := now_ticks()) != self.seen:
            self.seen = now
            self.restart()

    def pause(self, me: Thread, at_least: int) -> int:
        """Pauses grow with the wait so far, and end early when anything happens. Returns the ticks passed."""
        start = self.seen
        deadline, first = start + max(at_least, min(MAX_PAUSE, int(self.paused * OVERSHOOT))), True
        while now_ticks() < start + at_least:
            self.wait_for_news(me, deadline, first)
            first = False
        self.seen = now_ticks()
        self.paused += self.seen - start
        return self.seen - start

    def wait_for_news(self, me: Thread, deadline: int | None, progress: bool) -> None:
        version = scheduler.version + progress
        self.own_waits += progress
        scheduler.wait(me, deadline, lambda: scheduler.version != version, progress=progress)


_unreported = Computed(0, 0)


def _spinner_of(me: Thread) -> Spinner:
    me.spinner = me.spinner or Spinner()
    return me.spinner  # type: ignore[no-any-return]


def note_clock_reading() -> int:
    """Returns the time."""
    if me := scheduler.current():
        spinner = _spinner_of(me)
        spinner.restart_if_slept()
        spinner.all_readings += 1
        spinner.readings += 1
        if spinner.readings >= (
            READINGS_PER_PAUSE if spinner.paused >= PLAINLY_WAITING else READINGS_PER_PAUSE_AT_FIRST
        ):
            spinner.readings = 0
            spinner.pause(me, MIN_PAUSE)
    return now_ticks()


def note_computing() -> None:
    if me := scheduler.current():
        me.activity += 1


def sleep(real: Function, seconds: float) -> None:
    me = scheduler.current()
    if not me or (not hasattr(seconds, "__index__") and not isinstance(seconds, float)) or seconds < 0:
        real(seconds)
    elif seconds == 0:
        scheduler.step(me, give_way=True)
        note_clock_reading()
    elif (ticks := to_ticks(seconds)) < SHORT_SLEEP:
        # A long run of short sleeps is taken several at a time, in advance, so that their sum stays right.
        spinner = _spinner_of(me)
        spinner.restart_if_slept()
        me.activity, spinner.readings = me.activity + 1, 0
        spinner.credit -= max(ticks, MIN_SLEEP)
        if spinner.credit < 0:
            spinner.credit += spinner.pause(me, -spinner.credit)
    else:
        deadline = now_ticks() + ticks
        while now_ticks() < deadline:
            scheduler.wait(me, deadline)


def loop(number: int, watch: LoopWatch | None) -> tuple[int, LoopWatch]:
    """The student's loops call this. Returns after how many more turns to call it again."""
    watch = watch or LoopWatch(compiled().loops[number])
    if not (me := scheduler.current()):
        return watch.interval, watch
    spinner, was, turns = _spinner_of(me), watch.progress, watch.interval
    progress = watch.look(sys._getframe(1), me.activity - spinner.own_waits, spinner.all_readings, me.polls)
    _count(turns * watch.checks_per_turn, turns if progress is Progress.POLLING else 0)
    me.has_spun |= progress is Progress.STUCK and not watch.awaits
    if progress is Progress.UNKNOWN:
        pass
    elif watch.read_clock and (
        progress is Progress.COMPUTING or (progress is Progress.POLLING and watch.turns < FREE_TURNS)
    ):
        spinner.paused = 0  # it reads the clock as it works, and not to wait
    elif watch.read_clock:  # its readings make time pass
        if progress is Progress.STUCK and not watch.awaits:
            watch.interval = TURNS_PER_PAUSE
            spinner.restart_if_slept()
            spinner.pause(me, MIN_PAUSE)
    elif progress is Progress.STUCK or watch.waits_for_others:
        before = now_ticks()
        me.spinning = "stuck" if progress is Progress.STUCK or not watch.may_raise else "changing"
        try:
            spinner.wait_for_news(me, None, progress=was is not progress or not watch.has_given_way)
        finally:
            me.spinning, watch.has_given_way = "", True
        if now_ticks() != before:
            watch.interval = min(watch.interval, TURNS_BETWEEN_EVENTS)
    elif progress is Progress.POLLING and watch.turns > FREE_TURNS:
        deadline = now_ticks() + turns  # a microsecond for each turn, about as on a real machine
        while now_ticks() < deadline:
            spinner.wait_for_news(me, deadline, progress=False)
    if watch.turns > TURNS_BEFORE_GIVING_WAY and len(scheduler.alive) > 1:
        scheduler.step(me, give_way=True)
    return watch.interval, watch


def _count(checks: int, polls: int) -> None:
    global _unreported
    _unreported = Computed(_unreported.checks + checks, _unreported.polls + polls)
    if _unreported.checks >= CHECKS_PER_REPORT or _unreported.polls >= POLLS_PER_REPORT:
        link.clock.send(_unreported)
        _unreported = Computed(0, 0)


def install() -> None:
    hooks.loop = loop
