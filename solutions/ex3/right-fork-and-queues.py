"""What a pool does inside: workers take jobs from one queue, and put the outcomes on another."""

import multiprocessing
import os
from multiprocessing.queues import Queue

from workload import crunch


def work(waiting: "Queue[tuple[int, str]]", finished: "Queue[tuple[int, str | Exception]]") -> None:
    while True:
        position, job = waiting.get()
        try:
            finished.put((position, crunch(job)))
        except Exception as error:  # it would end this process, and the caller would wait for ever
            finished.put((position, error))


def crunch_all(jobs: list[str]) -> list[str]:
    context = multiprocessing.get_context("fork")
    waiting, finished = context.Queue(), context.Queue()
    workers = [context.Process(target=work, args=(waiting, finished)) for _ in range(os.cpu_count() or 1)]
    for worker in workers:  # before the first `put`, which starts a thread: forking after that is unsafe
        worker.start()
    try:
        for numbered_job in enumerate(jobs):
            waiting.put(numbered_job)
        results = [""] * len(jobs)
        for _ in jobs:
            position, outcome = finished.get()
            if isinstance(outcome, Exception):
                raise outcome
            results[position] = outcome
        return results
    finally:
        waiting.cancel_join_thread()  # after a failure, nobody will take the jobs that are left
        for worker in workers:
            worker.terminate()
            worker.join()
