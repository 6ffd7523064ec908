"""Busy-waiting never goes idle, so by itself it would stop the clock. Here a spinner gives way.

Only counts decide, never real time, so that a verdict does not depend on the machine.
"""

import _thread
import sys
from collections import deque
from types import CodeType, FrameType

from grader.inside.clock.page import now_ticks
from grader.inside.link import ask

# Ordinary code reads the clock often, so polling it costs next to nothing until it is plainly a wait.
READS_PER_PAUSE_AT_FIRST, READS_PER_PAUSE = 1000, 100
SHORTEST_PAUSE, LONGEST_PAUSE = 100, 10_000  # ticks
PLAINLY_WAITING = 20 * SHORTEST_PAUSE
OVERSHOOT = 0.05

# A loop whose variables change may be computing, which is free, so it gets a long run first.
TURNS_PER_LOOK = 2000
LOOKS_WHILE_COMPUTING, LOOKS_PER_PAUSE = 500, 10


class _Spinner(_thread._local):
    def __init__(self) -> None:
        self.seen = self.reads = self.paused = self.turns = self.looks = 0
        self.variables: list[object] = []
        self.sizes: list[int] = []


_spinner = _Spinner()
_long_running: set[CodeType] = set()


def note_clock_poll() -> int:
    """Count one look at the clock, and return the time."""
    spinner = _spinner
    spinner.turns = 0  # this loop waits for a time, so it must not be put to sleep until the next event
    _restart_if_slept(spinner)
    spinner.reads += 1
    if spinner.reads >= (READS_PER_PAUSE if spinner.paused >= PLAINLY_WAITING else READS_PER_PAUSE_AT_FIRST):
        pause = min(LONGEST_PAUSE, max(SHORTEST_PAUSE, int(spinner.paused * OVERSHOOT)))
        spinner.reads = 0
        ask("sleep", spinner.seen + pause)
        spinner.paused += pause
        spinner.seen = now_ticks()
    return spinner.seen


def note_computing() -> None:
    _spinner.turns = 0


def note_loop_turn() -> None:
    """The student's loops call this on every turn; see runtime/loader.py."""
    spinner = _spinner
    spinner.turns += 1
    if spinner.turns < TURNS_PER_LOOK:
        return
    spinner.turns = 0
    _restart_if_slept(spinner)
    frame = sys._getframe(1)
    spinner.looks += 1
    if spinner.looks >= LOOKS_WHILE_COMPUTING:
        _long_running.add(frame.f_code)
    if not _variables_changed(spinner, frame):
        ask("spin", "stuck")
    elif frame.f_code in _long_running and spinner.looks % LOOKS_PER_PAUSE == 0:
        ask("spin", "changing")


def _restart_if_slept(spinner: _Spinner) -> None:
    # Time moves only while every thread sleeps, so a thread that finds it moved was not spinning.
    if (now := now_ticks()) != spinner.seen:
        spinner.seen = now
        spinner.reads = spinner.paused = spinner.looks = 0


def _variables_changed(spinner: _Spinner, frame: FrameType) -> bool:
    variables = [*frame.f_locals.values(), *map(frame.f_globals.get, frame.f_code.co_names)]
    for value in variables.copy():
        variables += getattr(value, "__dict__", {}).values()
    sizes = []
    for value in variables.copy():
        if isinstance(value, list | dict | set | deque):
            sizes.append(len(value))
            if isinstance(value, list | dict) and len(value) <= 16:  # a counter kept in a container
                variables += value.values() if isinstance(value, dict) else value
    same = sizes == spinner.sizes and list(map(id, variables)) == list(map(id, spinner.variables))
    spinner.variables, spinner.sizes = variables, sizes  # holding them keeps their ids from being reused
    return not same
