# expect: raised
import heapq
import time
from collections import deque

from fiber_api import Sleep


class Scheduler:
    def __init__(self):
        self.ready, self.sleepers = deque(), []

    def spawn(self, fiber):
        self.ready.append((fiber, None, None))

    def resume(self, fiber, value):
        self.ready.append((fiber, value, None))

    def throw(self, fiber, error):
        self.ready.append((fiber, None, error))

    def run(self):
        while self.ready or self.sleepers:
            if not self.ready:
                time.sleep(self.sleepers[0][0] - time.monotonic())  # here
            while self.sleepers and self.sleepers[0][0] <= time.monotonic():
                self.ready.append((heapq.heappop(self.sleepers)[-1], None, None))
            for _ in range(len(self.ready)):
                self.step(*self.ready.popleft())

    def step(self, fiber, value, error):
        try:
            wish = fiber.throw(error) if error else fiber.send(value)
        except StopIteration:
            return
        if wish is None:
            self.ready.append((fiber, None, None))
        elif isinstance(wish, Sleep):
            heapq.heappush(self.sleepers, (time.monotonic() + wish.seconds, id(fiber), fiber))
