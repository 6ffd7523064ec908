# expect: limit
import multiprocessing as mp
import threading
import time

import webapp

lock = threading.Lock()


def app(pipe):
    for r in iter(pipe.recv, None):
        pipe.send(webapp.handle(r))


class Slot(threading.Thread):
    def __init__(self, todo, out):
        super().__init__()
        self.todo, self.out, self.delay = todo, out, 0.1
        self.boot()

    def boot(self):
        with lock:
            self.pipe, x = mp.Pipe()
            self.proc = mp.Process(target=app, args=(x,))
            self.proc.start()
            x.close()

    def run(self):
        for i, r in self.todo:
            for _ in range(2):
                self.pipe.send(r)
                try:
                    self.out[i] = self.pipe.recv()
                    break
                except EOFError:
                    time.sleep(self.delay)
                    self.delay *= 2
                    self.boot()
        self.pipe.send(None)


def serve(requests, workers):
    out = [webapp.BAD_GATEWAY] * len(requests)
    todo = iter(list(enumerate(requests)))
    slots = [Slot(todo, out) for _ in range(workers)]
    for s in slots:
        s.start()
    for s in slots:
        s.join()
    return out
