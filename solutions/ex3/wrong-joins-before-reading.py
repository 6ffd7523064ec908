# expect: deadlock
from multiprocessing import Process, Queue

from workload import crunch


def work(waiting, finished):
    for position, job in iter(waiting.get, None):
        try:
            finished.put((position, crunch(job)))
        except ValueError as error:
            finished.put((position, error))


def crunch_all(jobs):
    waiting, finished = Queue(), Queue()
    workers = [Process(target=work, args=(waiting, finished)) for _ in range(4)]
    for worker in workers:
        worker.start()
    for item in [*enumerate(jobs), *[None] * 4]:
        waiting.put(item)
    for worker in workers:
        worker.join()  # here
    outcomes = [outcome for _, outcome in sorted(finished.get() for _ in jobs)]
    for outcome in outcomes:
        if isinstance(outcome, ValueError):
            raise outcome
    return outcomes
