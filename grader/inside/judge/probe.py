"""The judge as one more client of the caller's event loop. A free loop sends back at once what it is sent."""

import os

from grader.inside.judge.clock import Clock
from grader.inside.judge.reactor import Connection
from grader.inside.judge.record import Record

MAX_STALLS = 1000


class Probe:
    def __init__(self, clock: Clock, record: Record, wanted: bool) -> None:
        self._clock, self._record, self._wanted = clock, record, wanted
        self.connection: Connection | None = None
        self.unanswered: list[list[int]] = []
        self._token = b""  # while an answer is due
        self._asked_at = -1

    def ask(self) -> bool:
        """Call this before time moves. Returns whether the loop has something new to answer."""
        if not self._wanted or self._record.began is None or self._token or self._asked_at == self._clock.now:
            return False
        # It cannot be guessed, so it cannot be answered in advance.
        self._token, self._asked_at = os.urandom(8).hex().encode(), self._clock.now
        if self.connection:
            self.connection.send(self._token)
        return True

    def on_received(self, connection: Connection) -> None:
        if self._token and self._token in connection.received:
            self.stop()
        connection.received.clear()

    def stop(self) -> None:
        if self._token and self._clock.now > self._asked_at:
            self.unanswered.append([self._asked_at, self._clock.now])
        if len(self.unanswered) > MAX_STALLS:
            self.unanswered.remove(min(self.unanswered, key=lambda stall: stall[1] - stall[0]))
        self._token = b""
