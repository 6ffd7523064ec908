# expect: unbalanced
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
    responses, waiting, retried = {}, deque(requests), set()
    idle, busy = [start_worker() for _ in range(workers)], {}
    while waiting or busy:
        new_round = not busy
        while waiting and idle and new_round:
            pipe = idle.pop()
            busy[pipe] = waiting.popleft()
            pipe.send(busy[pipe])
        for pipe in wait(list(busy)):
            request = busy.pop(pipe)
            try:
                responses[request] = pipe.recv()
                idle.append(pipe)
            except EOFError:
                idle.append(start_worker())
                if request in retried:
                    responses[request] = BAD_GATEWAY
                else:
                    retried.add(request)
                    waiting.appendleft(request)
    return [responses[request] for request in requests]
