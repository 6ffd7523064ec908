"""One call of the submission, from its start to its trace."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.inside.judge.clients import Clients
from grader.inside.judge.clock import Handlers
from grader.inside.judge.control import ControlConnection, Process
from grader.inside.judge.probe import Probe
from grader.inside.judge.program import Program
from grader.inside.judge.reactor import Reactor
from grader.inside.judge.record import CallOver, Record
from grader.inside.judge.relay import Relay
from grader.inside.judge.resources import Resources
from grader.inside.judge.web import WebConnection
from grader.inside.judge.work import Jobs
from grader.inside.protocol import process as messages
from grader.inside.protocol.host import Returned, Scenario, Trace

if TYPE_CHECKING:
    from grader.inside.judge.host import Host

# Real seconds to wait for the stacks of a call that is being stopped.
SNAPSHOT_TIMEOUT, SNAPSHOT_TIMEOUT_WHILE_MEMORY_RUNS_OUT = 1.0, 0.05


class Call:
    def __init__(self, scenario: Scenario, program: Program, resources: Resources, host: "Host") -> None:
        self.scenario, self.program, self.resources = scenario, program, resources
        self.clock = program.new_clock()
        self.record = Record(self.clock, scenario.limits)
        # The network is apart, since the simulated clock serves it only between turns.
        self.control, self.network = Reactor(), Reactor()
        self.processes: list[Process] = []  # those that are alive
        self.caller: Process | None = None
        self.helpers: dict[str, Process] = {}  # multiprocessing's own, which the student cannot end
        self.probe = Probe(self.clock, self.record, scenario.request.on_loop)
        self.host = Relay(self, host)
        self.clients = Clients(self.network, resources.loopback, self.host.tell)
        self._jobs = Jobs(scenario.tasks, self.clock, self.record)
        self._welcomed = 0
        self._ended: int | None = None
        self._children_left: list[int] = []
        self.handlers: Handlers = {
            **self.clock.handlers(),
            **self.record.handlers(),
            messages.Call: self._on_call,
            messages.Abandon: self._on_abandon,
            messages.Finished: self._on_finished,
        }

    def run(self) -> Trace:
        self.control.listen(self.resources.control, lambda peer: ControlConnection(peer, self))
        self.network.listen(self.resources.web, lambda peer: WebConnection(peer, self))
        self.program.start(self.control, self.record, self.scenario.limits, self._on_exit)
        try:
            self.clock.run(self)
        except CallOver as over:
            return self._trace(over)

    def clean_up(self) -> None:
        self.program.kill()
        self.clients.close()
        self.control.close()
        self.network.close()
        self.program.remove_new_files()
        self.resources.clean_up()

    def joined(self, process: Process) -> None:
        self.caller = self.caller or process
        self.processes.append(process)
        self.program.joined(process.pid)
        self.clock.joined(process)

    def welcome(self, process: Process) -> messages.Welcome:
        process.number = self._welcomed
        self._welcomed += 1
        request = self.scenario.request if process is self.caller else None
        return messages.Welcome(process.number, self.scenario.schedule, request, self.resources.web_port)

    def left(self, process: Process) -> None:
        if process in self.processes:
            self.processes.remove(process)
            process.disconnect()
            self._jobs.abandon_all(process)
            self.host.abandon(process)
            self.clock.disturbed()

    def _on_call(self, process: Process, call: messages.Call) -> None:
        (self._jobs if call.is_work else self.host).start(process, call)

    def _on_abandon(self, process: Process, message: messages.Abandon) -> None:
        self._jobs.abandon(process, message.id)
        self.host.abandon(process, message.id)

    def _on_finished(self, process: Process, finished: messages.Finished) -> None:
        if self._ended is not None:
            return
        self.record.outcome, self._ended = finished.outcome, self.clock.now
        self._children_left = self._children()
        if not self.scenario.has_clients or self.record.began is None:
            raise CallOver("finished")
        # The program is over, as it would be in life. Its clients still read what it has sent.
        self.program.kill()
        self.host.tell(Returned())
        self.clock.disturbed()

    def _children(self) -> list[int]:
        return [pid for pid in self.program.children() if all(pid != each.pid for each in self.helpers.values())]

    def _on_exit(self, status: int) -> None:
        raise CallOver("exited", str(status))

    def _trace(self, over: CallOver) -> Trace:
        record = self.record
        self.probe.stop()
        self.program.stop_listening()
        if self._ended is not None and over.ending in ("stopped", "deadlock"):
            over = CallOver("finished")
        if over.ending != "finished":
            self._ended, self._children_left = self.clock.now, self._children()
        if over.ending in ("deadlock", "limit", "stopped"):
            self._take_snapshot(SNAPSHOT_TIMEOUT_WHILE_MEMORY_RUNS_OUT if over.detail == "memory" else SNAPSHOT_TIMEOUT)
        return Trace(
            ending=over.ending,
            detail=over.detail,
            began=record.began,
            ended=self._ended or 0,
            outcome=self.program.without_paths(record.outcome),
            work=record.work,
            marks=record.marks,
            reports=record.reports,
            unanswered=self.probe.unanswered,
            most_threads=record.most_threads,
            most_processes=record.most_processes,
            children_left=self._children_left[:1000],
            wakeups=max(record.wakeups, record.deadlines),
            clock_steps=record.steps,
            processes=self._welcomed,
            checks=min(record.checks, 2**60),
            cpu_seconds=record.cpu_seconds,
            real_timer=record.real_timer,
            output=self.program.without_paths(record.output.decode(errors="replace")),
        )

    def _take_snapshot(self, timeout: float) -> None:
        """The caller's process answers with its last reports, and then with Finished."""
        answered, give_up = list[object](), time.monotonic() + timeout
        self.record.make_room_for_snapshot()
        self.handlers = dict.fromkeys(self.handlers, lambda *_: None) | {
            messages.Report: self.record.on_report,
            messages.Finished: lambda _, message: answered.append(message),
        }
        if self.caller and self.caller.alive:
            self.caller.send(messages.Inspect(all_threads=True))  # which it reads if it is idle
            self.caller.send_to_monitor(messages.Inspect(all_threads=True))
            with suppress(CallOver):
                while not answered and self.caller.alive and time.monotonic() < give_up:
                    self.control.serve(0.002)
