"""The suite's services and clients run on the host. This tells the host what happens, and does what it asks."""

import os
import signal
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from grader.inside.judge.clock import Event, Rank
from grader.inside.judge.control import Process
from grader.inside.judge.record import MAX_ORIGIN_CHARACTERS, CallOver
from grader.inside.protocol import host as messages
from grader.inside.protocol.process import Call, Callback, Reply

if TYPE_CHECKING:
    from grader.inside.judge import call as judged
    from grader.inside.judge.host import Host

MAX_CALLS = 100_000
MAX_PAYLOAD_CHARACTERS = 64_000_000  # of all calls together, since the host keeps a log


class Relay:
    def __init__(self, call: "judged.Call", host: "Host") -> None:
        self._call, self._host = call, host
        self._events: list[messages.HostEvent] = []
        self._open: dict[int, tuple[Process, int]] = {}
        self._calls = self._characters = 0
        self._timer: Event | None = None
        self._due = call.scenario.has_clients
        self._acting = 0

    @property
    def has_news(self) -> bool:
        return (bool(self._events) or self._due) and not self._acting

    @property
    def busy(self) -> bool:
        return bool(self._timer or self._acting)

    def tell(self, event: messages.HostEvent) -> None:
        self._events.append(event)

    def start(self, process: Process, call: Call) -> None:
        self._calls += 1
        self._characters += len(call.payload)
        if self._calls > MAX_CALLS or self._characters > MAX_PAYLOAD_CHARACTERS:
            raise CallOver("limit", "work")
        self._open[self._calls] = process, call.id
        self.tell(messages.Called(self._calls, process.number + 1, call.payload, call.origin[:MAX_ORIGIN_CHARACTERS]))

    def abandon(self, process: Process, id: int | None = None) -> None:
        """Without an id, all of its calls."""
        for number, (owner, own_id) in list(self._open.items()):
            if owner is process and id in (None, own_id):
                del self._open[number]
                self.tell(messages.Abandoned(number))

    def exchange(self, quiet_until: int) -> None:
        clock = self._call.clock
        events, self._events, self._due = self._events, [], False
        actions, resume = self._host.exchange([*events, messages.Paused(clock.now, quiet_until)])
        self._call.record.steps += 1
        if self._timer:
            self._timer.cancel()
        self._timer = None if resume.wake_at is None else clock.at(resume.wake_at, Rank.WORK, self._wake)
        if actions:
            self._acting += 1
            clock.at(resume.act_at, Rank.WORK, partial(self._act, actions))

    def _wake(self) -> None:
        self._timer, self._due = None, True

    def _act(self, actions: list[messages.Action]) -> None:
        call = self._call
        self._acting -= 1
        for action in actions:
            match action:
                case messages.Answer(number, payload):
                    if waiting := self._open.pop(number, None):
                        call.clock.deliver(waiting[0], Reply(waiting[1], "answers", payload))
                case messages.CallBack(number, payload):
                    for process in call.processes:
                        if process.number + 1 == number:
                            call.clock.deliver(process, Callback(payload))
                case messages.Signal(name):
                    if call.caller and call.caller.alive:
                        with suppress(OSError):
                            os.kill(call.caller.pid, signal.Signals[name])
                        call.clock.disturbed()
                case messages.Stop():
                    raise CallOver("stopped")
                case _:
                    call.clients.act(action)
