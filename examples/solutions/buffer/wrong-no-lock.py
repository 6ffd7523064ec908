# expect: race
import time


class Buffer:
    def __init__(self, size):
        self.size, self.items = size, []

    def put(self, item):
        while len(self.items) == self.size:
            time.sleep(0.1)
        self.items.append(item)  # here

    def get(self):
        while not self.items:
            time.sleep(0.1)
        return self.items.pop(0)
