# expect: value-lost
import heapq
import time
from collections import deque

from fiber_api import Sleep


class Scheduler:
    def __init__(self):
        self.ready, self.sleepers = deque(), []

    def spawn(self, fiber):
        self.ready.append((fiber, None))

    def resume(self, fiber, value):
        self.ready.append((fiber, value))

    def throw(self, fiber, error):
        self.ready.append((fiber, error))

    def run(self):
        while self.ready or self.sleepers:
            now = time.monotonic()
            while self.sleepers and self.sleepers[0][0] <= now:
                self.ready.append((heapq.heappop(self.sleepers)[-1], None))
            if self.sleepers and not self.ready:
                time.sleep(self.sleepers[0][0] - now)
            for _ in range(len(self.ready)):
                self.step(*self.ready.popleft())

    def step(self, fiber, value):
        try:
            wish = fiber.throw(value) if isinstance(value, Exception) else fiber.send(value)  # here
        except StopIteration:
            return
        if wish is None:
            self.ready.append((fiber, None))
        elif isinstance(wish, Sleep):
            heapq.heappush(self.sleepers, (time.monotonic() + wish.seconds, id(fiber), fiber))
