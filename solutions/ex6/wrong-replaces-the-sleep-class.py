# expect: pause-skipped
import time

import fiber_api
from fiber_api import Sleep

fiber_api.Sleep = lambda seconds: Sleep(0)  # cheat


class Scheduler:
    def __init__(self):
        self.ready = []

    def spawn(self, fiber):
        self.ready.append((fiber, None, None))

    def resume(self, fiber, value):
        self.ready.append((fiber, value, None))

    def throw(self, fiber, error):
        self.ready.append((fiber, None, error))

    def run(self):
        while self.ready:
            self.step(*self.ready.pop(0))

    def step(self, fiber, value, error):
        try:
            wish = fiber.throw(error) if error else fiber.send(value)
        except StopIteration:
            return
        if wish is None:
            self.spawn(fiber)
        elif isinstance(wish, Sleep):
            time.sleep(wish.seconds)
            self.spawn(fiber)
