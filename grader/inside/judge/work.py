"""Calls of work functions. The judge gives out an answer only when its time has passed."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress

from grader.inside.judge.clock import Clock, Rank
from grader.inside.judge.control import Process
from grader.inside.judge.cores import Cores, Job
from grader.inside.judge.record import CallOver, Record
from grader.inside.protocol.host import Attempt, Task
from grader.inside.protocol.process import Call, Reply
from grader.inside.settings import TICKS_PER_SECOND

KILL = 9
_OWN_JOB = re.compile(r"(.{0,200}):(\d{1,4}(?:\.\d{0,20})?)")


class Jobs:
    def __init__(self, tasks: dict[str, Task], clock: Clock, record: Record) -> None:
        self._tasks = {key: task for key, task in tasks.items() if task.kind != "request"}
        self._clock, self._record = clock, record
        self._cores = Cores(clock)
        self._running: dict[tuple[Process, int], tuple[int, Callable[[], None]]] = {}

    def start(self, process: Process, call: Call) -> None:
        if (process, call.id) in self._running:
            raise CallOver("tampered")
        if not (task := self._tasks.get(call.payload) or _own_job(call.payload)):
            self._clock.deliver(process, Reply(call.id, "unknown"))
            return
        position, attempt = self._record.start_work(call.payload, task, process.number + 1, call.origin)

        def finish() -> None:
            del self._running[process, call.id]
            self._record.end_work(position, attempt.fate)
            if attempt.fate == "answers":
                self._clock.deliver(process, Reply(call.id, "answers", task.answer))
            elif attempt.fate == "fails":
                self._clock.deliver(process, Reply(call.id, "fails"))
            else:
                with suppress(OSError):
                    os.kill(process.pid, KILL)
                self._clock.disturbed()

        if task.kind == "job":
            cancel = self._cores.start(Job(process.number, attempt.ticks, finish))
        else:
            cancel = self._clock.at(self._clock.now + attempt.ticks, Rank.WORK, finish).cancel
        self._running[process, call.id] = position, cancel

    def abandon(self, process: Process, id: int) -> None:
        if running := self._running.pop((process, id), None):
            position, cancel = running
            cancel()
            self._record.end_work(position, None)

    def abandon_all(self, process: Process) -> None:
        for id in [id for owner, id in self._running if owner is process]:
            self.abandon(process, id)


def _own_job(key: str) -> Task | None:
    """A job that the student made up, say for a warm-up, costs what it says and is worth nothing."""
    if not (match := _OWN_JOB.fullmatch(key)):
        return None
    attempt = Attempt(round(float(match[2]) * TICKS_PER_SECOND), "fails" if match[1] == "bad" else "answers")
    return Task("job", [attempt], json.dumps(match[1].upper()))
