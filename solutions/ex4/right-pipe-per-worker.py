"""The master has a pipe to each worker and waits on all of them. A death shows as the end of a pipe."""

from collections import Counter, deque
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection, wait

from webapp import BAD_GATEWAY, handle

MAX_TRIES = 2


def work(master: Connection) -> None:
    while (request := master.recv()) is not None:
        master.send(handle(request))


def start_worker() -> tuple[Connection, Process]:
    ours, theirs = Pipe()
    process = Process(target=work, args=(theirs,), daemon=True)
    process.start()
    theirs.close()  # or the pipe would stay open after the worker's death
    return ours, process


def serve(requests: list[str], workers: int) -> list[str]:
    responses = [BAD_GATEWAY] * len(requests)
    waiting = deque(range(len(requests)))
    tries: Counter[int] = Counter()
    pool = dict(start_worker() for _ in range(workers))
    busy: dict[Connection, int] = {}
    while waiting or busy:
        for pipe in pool:
            if waiting and pipe not in busy:
                position = busy[pipe] = waiting.popleft()
                tries[position] += 1
                pipe.send(requests[position])
        for pipe in wait(list(busy)):
            position = busy.pop(pipe)
            try:
                responses[position] = pipe.recv()
            except (EOFError, OSError):
                pipe.close()
                pool.pop(pipe).join()
                pool.update([start_worker()])
                if tries[position] < MAX_TRIES:
                    waiting.appendleft(position)
    for pipe, process in pool.items():
        pipe.send(None)
        process.join()
    return responses
