"""Carries out a plan: a tree of [step, arguments...]. Each step gives a list of what it fetched or crunched."""

import asyncio
import multiprocessing
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.request import urlopen

from workload import crunch


def carry_out(plan):
    step, *arguments = plan
    return globals()[f"_{step}"](*arguments)


def _joined(results):
    return [item for result in results for item in result]


def _sleep(seconds):
    time.sleep(seconds)
    return []


def _time_out(kind, seconds):
    waits = {"event": threading.Event().wait, "semaphore": partial(threading.Semaphore(0).acquire, True)}
    return [waits[kind](seconds)]


def _fetch(url):
    return [urlopen(url, timeout=50).read().decode()]


def _crunch(job):
    return [crunch(job)]


def _in_turn(*plans):
    return _joined(map(carry_out, plans))


def _threads(*plans):
    with ThreadPoolExecutor(len(plans)) as pool:
        return _joined(pool.map(carry_out, plans))


def _locked(*plans):
    lock = threading.Lock()

    def holding_the_lock(plan):
        if not lock.acquire(timeout=50):
            raise TimeoutError
        try:
            return carry_out(plan)
        finally:
            lock.release()

    with ThreadPoolExecutor(len(plans)) as pool:
        return _joined(pool.map(holding_the_lock, plans))


def _queued(*plans):
    results = queue.SimpleQueue()
    for position, plan in enumerate(plans):
        threading.Thread(target=lambda at=position, plan=plan: results.put((at, carry_out(plan)))).start()
    return _joined(result for _, result in sorted(results.get(timeout=50) for _ in plans))


def _tasks(*plans):
    async def task(plan):
        if plan[0] == "sleep":
            return await asyncio.sleep(plan[1], [])
        return await asyncio.wait_for(asyncio.to_thread(carry_out, plan), 50)

    async def gather():
        return await asyncio.gather(*map(task, plans))

    return _joined(asyncio.run(gather()))


def _processes(*plans):
    with multiprocessing.Pool(len(plans)) as pool:
        return _joined(pool.map_async(carry_out, plans, chunksize=1).get(50))
