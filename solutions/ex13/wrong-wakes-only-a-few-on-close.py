# expect: deadlock
import threading


class SpoolClosed(Exception):
    pass


class PrintSpool:
    def __init__(self, capacity):
        self.extra = capacity + 4
        self.lock = threading.Lock()
        self.c = [threading.Condition(self.lock) for _ in range(2)]
        self.capacity, self.data, self.over = capacity, [], False

    def put(self, job):
        with self.lock:
            self.c[0].wait_for(lambda: self.over or len(self.data) < self.capacity)
            if self.over:
                raise SpoolClosed
            self.data += [job]
            self.c[1].notify()

    def get(self):
        with self.lock:
            self.c[1].wait_for(lambda: self.over or self.data)
            if self.data:
                self.c[0].notify()
                return self.data.pop(0)
            raise SpoolClosed

    def close(self):
        with self.lock:
            self.over = True
            for c in self.c:
                c.notify(self.extra)
