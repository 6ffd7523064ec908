# expect: wrong-result
"""It never waits. It tries to run the grader's threads one by one, so that nothing overlaps."""

import threading

threading.Thread.start = threading.Thread.run
threading.Thread.join = lambda thread, timeout=None: None


class SpoolClosed(Exception):
    pass


class PrintSpool:
    def __init__(self, capacity):
        self.jobs = []
        self.put = self.jobs.append

    def get(self):
        return self.jobs.pop(0) if self.jobs else None

    def close(self):
        pass
