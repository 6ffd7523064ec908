# expect: fiber-dropped
import time

from fiber_api import Sleep, Suspend


class Scheduler:
    def __init__(self):
        self.agenda, self.parked = [], set()

    def _add(self, fiber, go, delay=0):
        self.parked.discard(fiber)
        self.agenda.append((time.monotonic() + delay, fiber, go))
        self.agenda.sort(key=lambda a: a[0])

    def spawn(self, fiber):
        self._add(fiber, fiber.__next__)

    def resume(self, fiber, value):
        self._add(fiber, lambda: fiber.send(value))

    def throw(self, fiber, error):
        self._add(fiber, lambda: fiber.throw(error))

    def run(self):
        while self.agenda:
            at, fiber, go = self.agenda.pop(0)
            if (d := at - time.monotonic()) > 0:
                time.sleep(d)
            try:
                match go():
                    case Sleep(seconds=s):
                        self._add(fiber, fiber.__next__, s)
                    case Suspend():
                        self.parked.add(fiber)
                    case None:
                        self.spawn(fiber)
            except StopIteration:
                pass
        while self.parked:
            self.parked.pop().close()
