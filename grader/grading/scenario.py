"""The object behind the `submission`, `web` and `workload` fixtures of one check. docs/suites.md describes it."""

import hashlib
import heapq
import json
import os
import pickle
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from grader.course.manifest import files_of_module
from grader.grading.calls import Calls, Exploration
from grader.grading.describing import describe_call
from grader.grading.execution import Execution, Recording, Staged
from grader.grading.hosting.clients import Client, Clients
from grader.grading.hosting.console import Console
from grader.grading.hosting.host import Host
from grader.grading.hosting.loop import Loop
from grader.grading.hosting.services import Failure, Services
from grader.grading.measure import Topic
from grader.grading.run import Evidence, Run
from grader.inside.protocol.host import Attempt, Fate, Scenario, Task
from grader.inside.protocol.process import Request
from grader.inside.protocol.values import pack
from grader.inside.settings import CORES, TICKS_PER_SECOND

if TYPE_CHECKING:
    from grader.grading.ordinary.conversation import Conversation

Durations = float | Sequence[float]
Setbacks = Sequence[tuple[float, Fate]]  # tries that go wrong before the one that counts
Case = TypeVar("Case")
Service = TypeVar("Service")


def new_seed() -> str:
    """The seed makes the secret answers. It never enters the sandbox."""
    return os.urandom(16).hex()


def secret_for(seed: str, label: str) -> str:
    return f"{label}-{_digest(seed + label)[:24]}"


def greedy_seconds(costs: Iterable[float], workers: int) -> float:
    """The time taken by handing each piece of work, in order, to the next free worker."""
    free_at = [0.0] * workers
    for cost in costs:
        heapq.heapreplace(free_at, free_at[0] + cost)
    return max(free_at)


class Pages(NamedTuple):
    urls: list[str]
    bodies: list[str]
    paths: list[str]


class Jobs(NamedTuple):
    inputs: list[str]
    results: list[str]
    costs: list[float]

    @property
    def next_free_core_seconds(self) -> float:
        return greedy_seconds(self.costs, CORES)


class ScenarioBuilder:
    """It lasts for one check, which runs again for each schedule."""

    def __init__(self, calls: Calls, seed: str, console: Console | None = None) -> None:
        self._calls, self._seed, self.console = calls, seed, console or Console()
        self._manifest, self._stub_files = calls.session.exercise.manifest, calls.session.exercise.stub_files
        self.explorations = [Exploration(calls)]  # the check's own, and then one for each case of `for_each`
        self.recordings: dict[int, Recording] = {}  # all that it has used
        self.accidents: list[str] = []
        self.explains, self.debugs = True, False
        self.first_evidence: Evidence | None = None  # of the last call under the default order
        self._exploration = self.explorations[0]
        self._passed_cases: set[int] = set()
        self.start_pass()

    def start_pass(self) -> None:
        self.evidence = Evidence()
        self._cases = self._call_number = 0
        self._staged: dict[str, Staged] = {}
        self._services: list[object] = []
        self._failures: list[Failure] = []
        self._noun = "call"

    # Staging.

    def pages(
        self,
        count: int,
        latency: Durations,
        failing: Collection[int] = (),
        setbacks: dict[int, Setbacks] | None = None,
        pieces: int = 1,
        size: int = 0,
    ) -> Pages:
        """Pages that answer after their latency; those at the `failing` positions with HTTP 500."""
        pages = Pages([], [], [])
        for position, (name, seconds) in enumerate(self._named(count, latency, failing)):
            path, body = f"/page/{name}", self.secret(name).rjust(size, "é")
            url = self.page(path, body, seconds, position in failing, (setbacks or {}).get(position, ()), pieces)
            for column, value in zip(pages, (url, body, path), strict=True):
                column.append(value)
        return pages

    def page(
        self,
        path: str,
        body: str,
        latency: float = 0,
        fails: bool = False,
        setbacks: Setbacks = (),
        pieces: int = 1,
        status: int = 200,
        headers: dict[str, str] | None = None,
    ) -> str:
        """One page of your own. Returns its URL."""
        task = Task("request", _attempts(latency, fails, setbacks), body, pieces, status, headers or {})
        self._staged[path] = Staged(task, body, "request")
        return self.url(path)

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self._calls.session.wait_until_loaded().web_port}{path}"

    def jobs(
        self,
        count: int,
        cost: Durations,
        failing: Collection[int] = (),
        setbacks: dict[int, Setbacks] | None = None,
        cpu: bool = True,
        noun: str = "job",
    ) -> Jobs:
        """Inputs for a work function; those at the `failing` positions raise ValueError at their end."""
        jobs = Jobs([], [], [])
        for position, (name, seconds) in enumerate(self._named(count, cost, failing)):
            key, earlier = f"{name}:{seconds:g}", (setbacks or {}).get(position, ())
            jobs.inputs.append(key)
            jobs.results.append(self.job(key, seconds, self.secret(name), position in failing, earlier, cpu, noun))
            jobs.costs.append(seconds)
        return jobs

    def job(
        self,
        key: str,
        cost: float,
        answer: Any = None,
        fails: bool = False,
        setbacks: Setbacks = (),
        cpu: bool = True,
        noun: str = "job",
    ) -> Any:
        """One input of your own choosing. Returns its answer, which is a secret unless you give one."""
        answer = self.secret(key) if answer is None else answer
        task = Task(
            "job" if cpu else "call", _attempts(cost, fails, setbacks), json.dumps(pack(answer, lambda _: None))
        )
        self._staged[key] = Staged(task, answer, noun)
        return answer

    def service(self, service: Service, noun: str = "call") -> Service:
        """The submission's clients of that class connect to it. It takes the place of an earlier one."""
        self._services.insert(0, service)
        self._noun = noun
        return service

    def fail(
        self, operation: Any, error: BaseException, calls: Collection[int] | None = None, after: float = 0
    ) -> None:
        """Those calls of a service's operation, counted from 0, raise the error after so many seconds."""
        self._failures.append(
            Failure(getattr(operation, "__self__", operation), operation.__name__, error, calls, after)
        )

    def secret(self, label: str) -> str:
        """A string that begins with the label and cannot be guessed."""
        return secret_for(self._seed, label)

    @property
    def killed_code(self) -> int:
        """The exit code that `subprocess` gives for a process that "crashes"."""
        return -9 if self._calls.session.has_signals else 9

    # Calling.

    def call(
        self,
        function: str,
        *arguments: Any,
        driver: str | None = None,
        on_loop: bool = False,
        clients: Sequence[Callable[[Client], Any]] = (),
        port: int = 0,
        about: str = "",
    ) -> Run:
        """Call the submission in a fresh process, or call `driver(function, *arguments)` of driver.py."""
        if clients and not port:
            raise ValueError("`clients` need the `port` on which the submission listens")
        loop, staged = Loop(), dict(self._staged)
        services = self._services_on(loop)
        host = Host(loop, services, Clients(loop, clients, port, self._manifest.needs_signals))
        module, _, name = function.rpartition(".")
        if module and self._stub_files.keys().isdisjoint(files_of_module(module)):
            raise ValueError(f"{function} is not in a module of the stub")
        request = Request(module or self._manifest.module, name, services.pack(list(arguments)), driver, on_loop)
        scenario = partial(
            Scenario, request, {key: each.task for key, each in staged.items()}, has_clients=bool(clients)
        )
        recording = self._exploration.run(self._key_of(scenario.args, services, bool(clients)), scenario, host)
        self.recordings[id(recording)] = recording
        self.accidents += services.accidents
        describe = (lambda _: about) if about else partial(describe_call, function, arguments, driver)
        run = Run(Execution(recording, staged, host, describe), self.evidence)
        if host.clients.failure:
            raise host.clients.failure[0]
        return run

    def call_in_turn(self, function: str, *calls: Sequence[Any], **options: Any) -> Run:
        """Each of `calls` is a list of arguments. The result is the list of their results."""
        run = self.call(function, *map(list, calls), driver="sequence.call_in_turn", **options)
        assert self.evidence.execution
        self.evidence.execution.is_sequence = True
        return run

    def converse(self, conversation: "Conversation") -> None:
        """For an ordinary test, which runs during the call."""
        loop = conversation.loop
        host = Host(loop, self._services_on(loop), Clients(loop, (), 0), conversation.receive)
        scenario = partial(Scenario, Request("", "", "[]", "objects.serve", False), {})
        recording = self._exploration.run(self._exploration, scenario, host)
        self.recordings[id(recording)] = recording
        self.evidence.execution, self.evidence.topic = Execution(recording, {}, host, lambda _: ""), Topic.OWN

    def _services_on(self, loop: Loop) -> Services:
        services = Services(loop, self._manifest.services, self._services, self._failures, self._noun)
        services.built_in["console"] = self.console
        return services

    def for_each(self, cases: Iterable[Case], check: Callable[[Case], object]) -> None:
        """Check each case under all of its schedules before the next, so that the first to fail is reported.

        Each starts with what was staged before this call.
        """
        staged, services, failures = self._staged, self._services, self._failures
        outer, measured = self._exploration, len(self.evidence.measurements)

        def one_pass(case: Case) -> None:
            self._staged, self._services, self._failures = dict(staged), list(services), list(failures)
            self._call_number = 0
            del self.evidence.measurements[measured:]
            check(case)

        calls_before = self._call_number
        try:
            for case in cases:
                self._cases += 1
                if self._cases not in self._passed_cases:
                    self._exploration = Exploration(self._calls)
                    self.explorations.append(self._exploration)
                    self.explore(partial(one_pass, case))
                    self._passed_cases.add(self._cases)
        finally:
            self._exploration, self._call_number = outer, calls_before
            self._staged, self._services, self._failures = staged, services, failures
        del self.evidence.measurements[measured:]

    def explore(self, one_pass: Callable[[], object]) -> None:
        """Run it for each schedule. If it fails, it runs once more to learn the story, or for the debugger."""
        exploration = self._exploration
        try:
            one_pass()
            self.first_evidence = self.evidence
            while not self.console.is_attached and exploration.advance():
                one_pass()
        except AssertionError as failure:
            execution, evidence = self.evidence.execution, self.evidence
            if execution and (self.debugs or (self.explains and execution.may_have_a_story(evidence.topic))):
                self.console.is_attached, self.debugs, self.explains = self.debugs, False, False
                exploration.to_explain, before = execution.recording, vars(evidence).copy()
                before["measurements"] = list(evidence.measurements)
                one_pass()
                self.evidence = evidence  # it passed, which only the debugger or chance outside our control can cause
                vars(evidence).update(before)
            raise failure from None

    def _key_of(self, scenario: tuple[Any, ...], services: Services, has_clients: bool) -> object:
        """Equal for calls that must go the same way. Code cannot be compared, so such a call stays this check's own."""
        self._call_number += 1
        own = self._exploration, self._call_number
        try:
            return repr(scenario), own if has_clients else pickle.dumps([services.staged, self._failures])
        except (pickle.PicklingError, AttributeError, TypeError):
            return repr(scenario), own

    def _named(self, count: int, durations: Durations, failing: Collection[int]) -> list[tuple[str, float]]:
        if isinstance(durations, int | float):
            seconds = [float(durations)] * count
            if count > 1:
                # Results that are gathered as they finish must come out in the wrong order.
                seconds[-2] = round(seconds[-2] + 0.001, 6)
        else:
            seconds = list(durations)
        if len(seconds) != count:
            raise ValueError(f"{count} were asked for, with {len(seconds)} durations")
        # Names are the same for every seed and in no order, so that sorting by them is always wrong.
        batch = f"{len(self._staged)} {seconds} {sorted(failing)}"
        return [(_digest(f"{batch} {position}")[:8], each) for position, each in enumerate(seconds)]

    # Thread-safe classes.

    def call_together(self, name: str, *arguments: Any, **options: Any) -> Run:
        from grader.grading.thread_safety import call_together

        return call_together(self, name, *arguments, **options)

    def check_thread_safe(self, name: str, model: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        from grader.grading.thread_safety import check_thread_safe

        check_thread_safe(self, name, model, *arguments, **options)


def _attempts(seconds: float, fails: bool, setbacks: Setbacks) -> list[Attempt]:
    last: tuple[float, Fate] = seconds, "fails" if fails else "answers"
    if odd := [fate for _, fate in setbacks if fate not in ("answers", "fails", "crashes")]:
        raise ValueError(f'a setback "answers", "fails" or "crashes", not {odd[0]!r}')
    return [Attempt(round(duration * TICKS_PER_SECOND), fate) for duration, fate in (*setbacks, last)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
