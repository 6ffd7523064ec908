"""The judge's end of the control socket. Every message is untrusted; see ../link.py for the other end."""

import json
import os
import re
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.inside.judge.alarms import Alarms
from grader.inside.judge.cores import Cores, Job
from grader.inside.judge.observer import LONGEST_STACK, Observer
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.schedule import Rank, Schedule
from grader.inside.judge.switchboard import Connection, Switchboard
from grader.inside.judge.waiters import Waiters
from grader.inside.settings import TICKS_PER_SECOND

KILL = 9
SPIN_WAKEUPS = 100  # a spinner has gone round at least this often before it asks
LONGEST_MESSAGE = 4 * 2**20
MOST_MESSAGES = 500_000
_OWN_JOB = re.compile(r'"(.{0,200}):(\d{1,4}(?:\.\d{0,20})?)"')


class World:
    """All that the messages of one call act on."""

    def __init__(self, scenario: dict[str, Any], schedule: Schedule, record: Record, name: str) -> None:
        self.name = name
        self.request = scenario["request"]
        self.jobs = {
            json.dumps(key): task | {"key": key} for key, task in scenario["tasks"].items() if task["kind"] != "request"
        }
        self.schedule, self.record = schedule, record
        self.cores = Cores(schedule)
        self.alarms = Alarms(schedule)
        self.waiters = Waiters(scenario["endless_after_rounds"])
        self.observer = Observer(schedule)
        self.messages = 0


class ControlClient(Connection):
    def __init__(self, switchboard: Switchboard, peer: socket.socket, world: World) -> None:
        super().__init__(switchboard, peer)
        self._world = world
        self._process = 0  # over TCP, it is the first message that says
        if peer.family != socket.AF_INET:
            self._process = struct.unpack("3i", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
        self._withdraw: Callable[[], None] | None = None  # set while a reply is owed

    def on_received(self) -> None:
        while (end := self.received.find(b"\n")) >= 0:
            verb, _, detail = self.received[:end].decode(errors="replace").partition(" ")
            del self.received[: end + 1]
            self._world.messages += 1
            if self._world.messages > MOST_MESSAGES:
                raise CallOver("limit", "steps")
            try:
                self._handle(verb, detail)
            except ValueError:
                raise CallOver("tampered") from None
        if len(self.received) > LONGEST_MESSAGE:
            raise CallOver("tampered")
        if not self.reading:
            self._wake()
            self.close()

    def _handle(self, verb: str, detail: str) -> None:
        world = self._world
        if self._withdraw and verb != "wake":
            raise ValueError("one question at a time")
        if not self._process:
            if verb != world.name or int(detail) <= 0:
                raise ValueError("a stranger")
            self._process = int(detail)
            return
        match verb:
            case "sleep":
                self._wait(_ticks(detail), None)
            case "wait":
                self._wait(_ticks(detail), "new")
            case "still-waiting":
                self._wait(_ticks(detail), "waiting")
            case "spin" if detail in ("stuck", "changing"):
                world.record.wakeups += SPIN_WAKEUPS
                self._wait(None, detail)
            case "wake":
                self._wake()
            case "job":
                self._start_job(detail)
            case "alarm":
                previous = world.alarms.get(self._process)
                if detail:
                    delay, interval = map(_ticks, detail.split())
                    world.alarms.set(self._process, delay, interval)
                self._reply(previous)
            case "inspector":
                world.observer.send = self._reply
            case "waiting-at" | "blocked-at":
                world.observer.saw(detail, blocked=verb == "blocked-at")
            case "others":
                world.observer.others = detail if len(detail) < LONGEST_STACK else "[]"
            case "pong":
                world.observer.close_stall()
            case "request":
                self._reply(world.request)
            case "began" if world.record.began is None:
                world.record.began = world.schedule.now
                self._reply(None)
            case "mark":
                world.record.mark(detail)
                self._reply(None)
            case "notice":
                world.record.notice(detail)
            case "threads":
                world.record.census(min(int(detail), 10**6), 0)
            case "starting":
                world.schedule.hold()
                self._reply(None)
            case "started":
                world.schedule.release()
            case "real-wait":
                raise CallOver("real-wait", detail[:100])
            case "ended":
                world.record.outcome = detail
                raise CallOver("finished")
            case _:
                raise ValueError("not a message")

    def _reply(self, value: object) -> None:
        self._withdraw = None
        self.send(json.dumps(value).encode() + b"\n")

    def _wake(self) -> None:
        if self._withdraw:
            self._withdraw()
            self._reply(None)

    def _wait(self, deadline: int | None, state: str | None) -> None:
        world = self._world

        def ring() -> None:
            world.record.wakeups += 1
            self._wake()

        timer = None if deadline is None else world.schedule.at(deadline, Rank.TIMER, ring)
        if state:
            world.waiters.add(self._wake, state)

        def withdraw() -> None:
            world.waiters.remove(self._wake)
            if timer:
                timer.cancel()

        self._withdraw = withdraw

    def _start_job(self, quoted: str) -> None:
        world = self._world
        if not (spec := world.jobs.get(quoted) or _own_job(quoted)):
            self._reply(None)
            return
        work, plan = world.record.start_work(spec["key"], spec, self._process)

        def done() -> None:
            world.record.end_work(work, plan["fate"])
            if plan["fate"] == "crashes":
                self._withdraw = None
                with suppress(OSError):
                    os.kill(self._process, KILL)
            else:
                self._reply({"answer": spec["answer"]} if plan["fate"] == "answers" else {"fails": True})

        if spec["kind"] == "job":
            stop = world.cores.start(Job(self._process, plan["ticks"], done))
        else:
            stop = world.schedule.at(world.schedule.now + plan["ticks"], Rank.WORK, done).cancel

        def withdraw() -> None:
            stop()
            world.record.end_work(work, None)

        self._withdraw = withdraw


def _ticks(text: str) -> int:
    if not 0 <= (ticks := int(text)) < 2**62:
        raise ValueError("not a time")
    return ticks


def _own_job(quoted: str) -> dict[str, Any] | None:
    """A job that the student made up, say for a warm-up, costs what it says and is worth nothing."""
    if not (match := _OWN_JOB.fullmatch(quoted)):
        return None
    plan = {"ticks": round(float(match[2]) * TICKS_PER_SECOND), "fate": "fails" if match[1] == "bad" else "answers"}
    return {"key": quoted[1:-1], "kind": "job", "tries": [plan], "answer": match[1].upper()}
