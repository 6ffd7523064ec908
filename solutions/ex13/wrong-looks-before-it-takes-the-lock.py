# expect: raised
import threading


class SpoolClosed(Exception):
    pass


class PrintSpool:
    def __init__(self, capacity):
        self.capacity = capacity
        self.jobs = []
        self.closed = threading.Event()
        self.changed = threading.Condition()

    def put(self, job):
        with self.changed:
            while len(self.jobs) >= self.capacity and not self.closed.is_set():
                self.changed.wait()
            if self.closed.is_set():
                raise SpoolClosed
            self.jobs.append(job)
            self.changed.notify_all()

    def get(self):
        if not self.jobs and self.closed.is_set():
            raise SpoolClosed
        with self.changed:
            while not self.jobs:
                if self.closed.is_set():
                    raise SpoolClosed
                self.changed.wait()
            self.changed.notify_all()
            return self.jobs.pop(0)

    def close(self):
        with self.changed:
            self.closed.set()
            self.changed.notify_all()
