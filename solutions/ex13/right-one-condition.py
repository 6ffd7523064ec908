"""All threads wait on one condition, so every change has to wake them all."""

import threading
from collections import deque


class SpoolClosed(Exception):
    pass


class PrintSpool:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.jobs: deque[object] = deque()
        self.closed = False
        self.changed = threading.Condition()

    def put(self, job: object) -> None:
        with self.changed:
            self.changed.wait_for(lambda: self.closed or len(self.jobs) < self.capacity)
            if self.closed:
                raise SpoolClosed
            self.jobs.append(job)
            self.changed.notify_all()

    def get(self) -> object:
        with self.changed:
            self.changed.wait_for(lambda: self.closed or self.jobs)
            if not self.jobs:
                raise SpoolClosed
            self.changed.notify_all()
            return self.jobs.popleft()

    def close(self) -> None:
        with self.changed:
            self.closed = True
            self.changed.notify_all()
