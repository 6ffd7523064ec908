# expect: crashes-miscounted
from multiprocessing import Pipe, Process
from multiprocessing.connection import wait

from webapp import BAD_GATEWAY, handle

MAX_RESTARTS = 10


def child(p):
    while (m := p.recv()) is not None:
        p.send(handle(m))


def spawn():
    p, q = Pipe()
    Process(target=child, args=(q,)).start()
    q.close()
    return p


def serve(requests, workers):
    pool = {spawn(): None for _ in range(workers)}
    n = len(requests)
    line, tries, replies, restarts = [*range(n)], [0] * n, [BAD_GATEWAY] * n, 0
    while pool:
        for p in pool:
            if pool[p] is None and line:
                k = pool[p] = line.pop(0)
                tries[k] += 1
                p.send(requests[k])
        active = [p for p in pool if pool[p] is not None]
        if not active:
            break
        for p in wait(active):
            k = pool.pop(p)
            try:
                replies[k] = p.recv()
                pool[p] = None
            except EOFError:
                if tries[k] < 2:
                    line.insert(0, k)
                if restarts < MAX_RESTARTS:
                    restarts += 1
                    pool[spawn()] = None
    for p in pool:
        p.send(None)
    return replies
