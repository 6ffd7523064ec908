"""Busy-waiting never goes idle, so by itself it would stop the clock. Here a spinner gives way.

Only counts decide, never real time, so that a verdict does not depend on the machine.
"""

import _thread
import sys
from types import CodeType

from grader.inside.clock.page import now_ticks
from grader.inside.clock.variables import snapshot
from grader.inside.link import ask

# Ordinary code reads the clock often, so polling it costs next to nothing until it is plainly a wait.
READS_PER_PAUSE_AT_FIRST, READS_PER_PAUSE = 1000, 100
SHORTEST_PAUSE, LONGEST_PAUSE = 100, 10_000  # ticks
PLAINLY_WAITING = 20 * SHORTEST_PAUSE
OVERSHOOT = 0.05

SHORT_SLEEP = 5000
SHORTEST_SLEEP = 50  # Linux's timer slack

# A loop whose variables change may be computing, which is free, so it gets a long run first.
FEWEST_TURNS_PER_LOOK, MOST_TURNS_PER_LOOK = 100, 5000
FREE_TURNS, FREE_TURNS_WHEN_POLLING = 1_000_000, 20_000
LONG_RUN, TURNS_PER_LOOK_ON_A_LONG_RUN = 2 * FREE_TURNS, 200_000
_POLLING_NAMES = {"done", "ready", "is_alive", "is_set", "poll", "select", "empty", "get_nowait", "exitcode", "wait"}


class _Spinner(_thread._local):
    def __init__(self) -> None:
        self.variables: object = None
        self.restart(0)

    def restart(self, now: int) -> None:
        self.seen = now
        self.reads = self.paused = self.credit = self.turns = 0
        self.turns_to_look = self.turns_per_look = FEWEST_TURNS_PER_LOOK

    def restart_if_slept(self) -> None:
        # Time moves only while every thread sleeps, so a thread that finds it moved was not spinning.
        if (now := now_ticks()) != self.seen:
            self.restart(now)

    def pause(self, at_least: int) -> int:
        """Pauses grow with the wait so far, and end early when anything happens. Returns the ticks passed."""
        start = now = self.seen
        deadline = start + max(at_least, min(LONGEST_PAUSE, int(self.paused * OVERSHOOT)))
        while now < start + at_least:
            ask("still-waiting", deadline)
            now = now_ticks()
        self.seen = now
        self.paused += now - start
        return now - start


_spinner = _Spinner()
_long_running: set[CodeType] = set()


def note_clock_poll() -> int:
    """Count one look at the clock, and return the time."""
    spinner = _spinner
    spinner.restart_if_slept()
    spinner.turns_to_look = MOST_TURNS_PER_LOOK  # it waits for a time, so it must not wait for the next event
    spinner.reads += 1
    if spinner.reads >= (READS_PER_PAUSE if spinner.paused >= PLAINLY_WAITING else READS_PER_PAUSE_AT_FIRST):
        spinner.reads = 0
        spinner.pause(SHORTEST_PAUSE)
    return spinner.seen


def sleep_briefly(ticks: int) -> None:
    """A long run of short sleeps is taken several at a time, in advance, so that their sum stays right."""
    spinner = _spinner
    spinner.restart_if_slept()
    spinner.turns_to_look, spinner.reads = MOST_TURNS_PER_LOOK, 0
    spinner.credit -= max(ticks, SHORTEST_SLEEP)
    if spinner.credit < 0:
        spinner.credit += spinner.pause(-spinner.credit)


def note_computing() -> None:
    _spinner.turns_to_look = MOST_TURNS_PER_LOOK


def note_loop_turn() -> None:
    """The student's loops call this on every turn; see runtime/loader.py."""
    spinner = _spinner
    spinner.turns_to_look -= 1
    if spinner.turns_to_look > 0:
        return
    spinner.restart_if_slept()
    frame = sys._getframe(1)
    spinner.turns += spinner.turns_per_look
    spinner.turns_to_look = spinner.turns_per_look = min(MOST_TURNS_PER_LOOK, spinner.turns_per_look * 2)
    if spinner.turns >= (FREE_TURNS_WHEN_POLLING if _polls(frame.f_code) else FREE_TURNS):
        _long_running.add(frame.f_code)
    before, spinner.variables = spinner.variables, snapshot(frame)
    if spinner.variables == before:
        ask("spin", "stuck")
    elif frame.f_code in _long_running:
        ask("spin", "changing")
        if spinner.turns > LONG_RUN:  # and no time has passed, so nobody is waiting for it to give way
            spinner.turns_to_look = TURNS_PER_LOOK_ON_A_LONG_RUN
    spinner.restart_if_slept()


def _polls(code: CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return not _POLLING_NAMES.isdisjoint(code.co_names) or any(map(_polls, inner))
