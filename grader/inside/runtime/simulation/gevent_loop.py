"""Puts gevent on the simulated clock. Its loop waits in C, so that is only ever polled, and the timers are ours."""

import heapq
import itertools
import os
import select
from collections.abc import Callable
from typing import Any

from grader.inside.runtime.patching import when_imported
from grader.inside.runtime.simulation.page import deadline_in, has_passed, now_ticks
from grader.inside.runtime.simulation.scheduler import scheduler
from grader.inside.settings import TICKS_PER_SECOND

_numbers = itertools.count()


class _Timer:
    pending = False

    def __init__(self, loop: Any, after: float, repeat: float, ref: bool) -> None:
        self.loop, self._after, self._repeat, self.ref = loop, after, repeat, ref
        self.callback: Any = None
        self.args: Any = None
        self.number: int | None = None

    @property
    def active(self) -> bool:
        return self.number is not None

    def start(self, callback: Callable[..., object], *args: Any, update: object = None) -> None:
        self.callback, self.args = callback, args
        if not self.active:
            self._schedule(self._after)

    def _schedule(self, seconds: float) -> None:
        self.number = next(_numbers)
        heapq.heappush(self.loop.timers, (deadline_in(max(0, seconds)), self.number, self))

    def fire(self) -> None:
        callback, args = self.callback, self.args
        self._schedule(self._repeat) if self._repeat else self.stop()
        try:
            callback(*args)
        except BaseException as error:
            self.loop.handle_error(self, type(error), error, error.__traceback__)

    def stop(self, *_: object) -> None:
        self.callback = self.args = self.number = None

    close = __exit__ = stop

    def __enter__(self) -> "_Timer":
        return self


def _use_own_loop(gevent: Any) -> None:
    from gevent.libev.corecext import async_, loop

    class Wakeup(async_):  # type: ignore[misc]
        def send(self, *_: object) -> None:
            super().send()
            self.loop.wake()

        send_ignoring_arg = send

    class Loop(loop):  # type: ignore[misc]
        def __init__(self, flags: object = None, default: object = None) -> None:
            super().__init__("epoll", default)
            self.timers: list[tuple[int, int, _Timer]] = []
            self._had_events, self._wakeups = False, os.eventfd(0)
            self._after_poll = self.check(ref=False, priority=self.MAXPRI)
            self._after_poll.start(self._note_events)

        def _note_events(self) -> None:
            self._had_events = self.pendingcnt > 0

        def timer(self, after: float, repeat: float = 0.0, ref: bool = True, priority: object = None) -> _Timer:
            return _Timer(self, after, repeat, ref)

        def async_(self, ref: bool = True, priority: object = None) -> Wakeup:
            return Wakeup(self, ref, priority)

        def run_callback_threadsafe(self, *args: Any) -> Any:
            self.wake()
            return super().run_callback_threadsafe(*args)

        def wake(self) -> None:
            """libev wakes a loop only while it waits in C."""
            os.eventfd_write(self._wakeups, 1)
            scheduler.wrote()

        def run(self) -> None:
            timers = self.timers
            while True:
                super().run(nowait=True)
                while timers and timers[0][1] != timers[0][2].number:
                    heapq.heappop(timers)
                if timers and has_passed(timers[0][0]):
                    heapq.heappop(timers)[2].fire()
                # A watcher that an event has started reaches the kernel only in the next round.
                elif not self._had_events and not self._callbacks:
                    if self.activecnt <= 0 and not any(each.ref and n == each.number for _, n, each in timers):
                        return
                    wait = (timers[0][0] - now_ticks()) / TICKS_PER_SECOND if timers else None
                    if self._wakeups in self._select([self.fileno(), self._wakeups], [], [], wait)[0]:
                        os.eventfd_read(self._wakeups)

        _select = staticmethod(select.select)  # ours, before gevent replaces it

    gevent.config.loop = Loop


def install() -> None:
    when_imported("gevent", _use_own_loop)
