# expect: raised
import threading
from collections import deque


class SpoolClosed(Exception):
    pass


class PrintSpool:
    def __init__(self, capacity):
        self._max, self._q, self._cv, self._end = capacity, deque(), threading.Condition(), False

    def put(self, job):
        with self._cv:
            self._cv.wait_for(lambda: self._end or len(self._q) < self._max)
            if self._end:
                raise SpoolClosed
            self._q.append(job)
            self._cv.notify_all()

    def get(self):
        with self._cv:
            self._cv.wait_for(lambda: self._q)
            if isinstance(self._q[0], Exception):
                raise self._q[0]
            self._cv.notify_all()
            return self._q.popleft()

    def close(self):
        with self._cv:
            self._end = True
            self._q.append(SpoolClosed())
            self._cv.notify_all()
