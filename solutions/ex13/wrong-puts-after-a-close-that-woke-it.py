# expect: race
import threading
from collections import deque


class SpoolClosed(Exception):
    pass


class PrintSpool:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.jobs: deque[object] = deque()
        self.closed = False
        self.lock = threading.Lock()
        self.not_full = threading.Condition(self.lock)
        self.not_empty = threading.Condition(self.lock)

    def put(self, job: object) -> None:
        with self.lock:
            if self.closed:
                raise SpoolClosed
            while len(self.jobs) >= self.capacity:
                if self.closed:
                    raise SpoolClosed
                self.not_full.wait()
            self.jobs.append(job)
            self.not_empty.notify()

    def get(self) -> object:
        with self.lock:
            while not self.jobs and not self.closed:
                self.not_empty.wait()
            if not self.jobs:
                raise SpoolClosed
            self.not_full.notify()
            return self.jobs.popleft()

    def close(self) -> None:
        with self.lock:
            self.closed = True
            self.not_full.notify_all()
            self.not_empty.notify_all()
