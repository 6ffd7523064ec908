# expect: too-few-at-once
import os
from concurrent.futures import ProcessPoolExecutor

import workload


class Pools:
    current = None

    @classmethod
    def get(cls, n):
        cls.current = cls.current or ProcessPoolExecutor(min(n, os.cpu_count()))
        return cls.current


def crunch_all(jobs):
    return list(Pools.get(len(jobs)).map(workload.crunch, jobs)) if jobs else []
