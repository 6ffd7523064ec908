# expect: crashes-miscounted
from collections import deque
from multiprocessing import Pipe, Process
from multiprocessing.connection import wait

from webapp import BAD_GATEWAY, handle

crashed = set()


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
    while busy or waiting:
        while waiting and idle:
            pipe = idle.pop()
            busy[pipe] = waiting.popleft()
            pipe.send(requests[busy[pipe]])
        for pipe in wait(list(busy)):
            position = busy.pop(pipe)
            try:
                responses[position] = pipe.recv()
                idle.append(pipe)
            except EOFError:  # here
                idle.append(start_worker())
                if (position, requests[position]) not in crashed:
                    crashed.add((position, requests[position]))
                    waiting.appendleft(position)
    return responses
