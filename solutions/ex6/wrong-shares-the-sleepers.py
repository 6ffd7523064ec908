# expect: not-queued
import time
from typing import ClassVar

from fiber_api import Sleep


class Scheduler:
    sleepers: ClassVar = []

    def __init__(self):
        self.ready = []

    def spawn(self, fiber):
        self.ready.append((fiber, None, None))

    def resume(self, fiber, value):
        self.ready.append((fiber, value, None))

    def throw(self, fiber, error):
        self.ready.append((fiber, None, error))

    def run(self):
        while self.ready or self.sleepers:
            self.sleepers.sort(key=lambda sleeper: sleeper[0])
            while self.sleepers and self.sleepers[0][0] <= time.monotonic():
                self.spawn(self.sleepers.pop(0)[1])
            if self.ready:
                self.step(*self.ready.pop(0))
            else:
                time.sleep(max(0, self.sleepers[0][0] - time.monotonic()))

    def step(self, fiber, value, error):
        try:
            wish = fiber.throw(error) if error else fiber.send(value)  # here
        except StopIteration:
            return
        if wish is None:
            self.spawn(fiber)
        elif isinstance(wish, Sleep):
            self.sleepers.append((time.monotonic() + wish.seconds, fiber))
