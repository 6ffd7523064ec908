"""Real CPU work for the baseline. A job reads 'name:seconds'; the name 'bad' fails."""

import time


def crunch(job: str) -> str:
    name, seconds = job.split(":")
    if name == "bad":
        raise ValueError(job)
    until = time.thread_time() + float(seconds)
    while time.thread_time() < until:
        sum(range(2000))
    return name.upper()
