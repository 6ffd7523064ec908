"""Spawned workers are fresh interpreters: slower to start, but the same on every platform."""

import multiprocessing

from workload import crunch


def crunch_all(jobs: list[str]) -> list[str]:
    with multiprocessing.get_context("spawn").Pool() as pool:
        # By default jobs go out in chunks, and a short job could be stuck behind a long one.
        return pool.map(crunch, jobs, chunksize=1)
