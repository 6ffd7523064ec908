# expect: replaced-late
import time
from collections import deque
from multiprocessing import Pipe, Process
from multiprocessing.connection import wait

from webapp import BAD_GATEWAY, handle


def work(master):
    while True:
        master.send(handle(master.recv()))


def start_worker():
    ours, theirs = Pipe()
    Process(target=work, args=(theirs,), daemon=True).start()
    theirs.close()
    return ours


def serve(requests, workers):
    responses, waiting = [BAD_GATEWAY] * len(requests), deque(range(len(requests)))
    idle, busy = [start_worker() for _ in range(workers)], {}
    retried, next_count = set(), time.monotonic() + 2
    while busy or waiting:
        if time.monotonic() >= next_count:
            idle += [start_worker() for _ in range(workers - len(idle) - len(busy))]
            next_count += 2
        while waiting and idle:
            pipe = idle.pop()
            busy[pipe] = waiting.popleft()
            pipe.send(requests[busy[pipe]])
        for pipe in wait(list(busy), timeout=0.1):
            position = busy.pop(pipe)
            try:
                responses[position] = pipe.recv()
                idle.append(pipe)
            except EOFError:
                if position not in retried:
                    retried.add(position)
                    waiting.appendleft(position)
    return responses
