"""Threads that wait for something that the judge cannot see, such as a lock or a flag.

Before time moves, each looks again, until a whole round of looks has changed nothing.
"""

from collections.abc import Callable

from grader.inside.judge.record import CallOver


class Waiters:
    def __init__(self, endless_after_rounds: int) -> None:
        self._endless_after_rounds = endless_after_rounds
        self._waiting: dict[Callable[[], None], str] = {}
        self._looking = 0
        self._stale = False
        self._stuck_rounds = 0

    def add(self, wake: Callable[[], None], state: str) -> None:
        """A "new" waiter got somewhere since its last look; the other states say that it did not."""
        self._waiting[wake] = state
        if state == "new":
            self._stale = True
        else:
            self._looking -= 1

    def remove(self, wake: Callable[[], None]) -> None:
        self._waiting.pop(wake, None)

    def time_moved(self) -> None:
        self._stale = True
        self._stuck_rounds = 0

    def look_again(self) -> bool:
        """Call this when all is idle. Returns whether anyone was woken."""
        if self._stale or self._looking:  # one who has not come back found what it waited for
            return self._wake_all()
        return False

    def keep_spinning(self) -> bool:
        """Call this when all is idle and no event is due. Returns whether anyone was spinning."""
        stuck = bool(self._waiting) and all(state == "stuck" for state in self._waiting.values())
        self._stuck_rounds = self._stuck_rounds + 1 if stuck else 0
        if self._stuck_rounds > self._endless_after_rounds:
            raise CallOver("limit", "endless")
        return self._wake_all()

    def _wake_all(self) -> bool:
        woken = list(self._waiting)
        self._stale, self._looking = False, len(woken)
        for wake in woken:
            wake()
        return bool(woken)
