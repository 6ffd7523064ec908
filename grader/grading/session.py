"""One submission loaded into a sandbox, and the calls made of it."""

import msgspec

from grader.course.exercise import Exercise
from grader.course.manifest import Limits
from grader.errors import GraderFailure
from grader.grading.loading import load_for
from grader.sandbox.sandbox import Sandbox
from grader.sandbox.trace import Loaded, Request, Scenario, Task, Trace
from grader.submission.files import Submission

ENDLESS_AFTER_ROUNDS = 400  # two million turns of a loop in which no variable changed
# After one call has run away, later ones get this share of the limits that cost real time.
SHORT_CPU, SHORT_STEPS = 1 / 6, 1 / 12
PATIENCE = 8  # the strikes after which no further call is tried
NOTABLE_CPU_SECONDS = 2
_CPU_ADVICE = "Your own code used seconds of real CPU time. That is not scored, but outside the grader it would delay."
_PRACTICE_ONLY = "Practice only. This system cannot simulate time, so machine load counts."


class Session:
    def __init__(self, sandbox: Sandbox, exercise: Exercise, submission: Submission, real_time: bool) -> None:
        """Starts loading, and does not wait for it."""
        self.sandbox, self.exercise, self.submission = sandbox, exercise, submission
        self.real_time = real_time
        self.notes: list[str] = []
        self._loaded: Loaded | None = None
        self._traces: dict[bytes, tuple[Trace, Limits]] = {}
        self._failed_import: tuple[Trace, Limits] | None = None
        self._strikes = 0
        self._start_loading()

    def wait_until_loaded(self) -> Loaded:
        while self._loaded is None:
            loaded = self._loaded = self.sandbox.receive(Loaded)
            if not loaded.can_simulate and not self.real_time:
                self.notes.append(_PRACTICE_ONLY)
                self.real_time = True
                if not loaded.real_time:
                    self._start_loading()
        return self._loaded

    def call(self, request: Request, tasks: dict[str, Task]) -> tuple[Trace, Limits]:
        """The trace, and the limits that held. Checks that make the same call share one run."""
        key = msgspec.json.encode([request, tasks])
        if key not in self._traces:
            self._traces[key] = self._failed_import or self._run(self._scenario(request, tasks))
        return self._traces[key]

    def _start_loading(self) -> None:
        self._loaded = None
        self.sandbox.send({"load": load_for(self.sandbox, self.exercise, self.submission, self.real_time)})

    def _scenario(self, request: Request, tasks: dict[str, Task]) -> Scenario:
        limits = self.exercise.manifest.limits
        if not self._strikes:
            return Scenario(request, tasks, limits, ENDLESS_AFTER_ROUNDS)
        short = msgspec.structs.replace(
            limits, cpu_seconds=limits.cpu_seconds * SHORT_CPU, clock_steps=int(limits.clock_steps * SHORT_STEPS)
        )
        return Scenario(request, tasks, short, int(ENDLESS_AFTER_ROUNDS * SHORT_STEPS))

    def _run(self, scenario: Scenario) -> tuple[Trace, Limits]:
        if self._strikes >= PATIENCE:
            return Trace(1, "limit", "not-tried", 0, 0), scenario.limits
        self.wait_until_loaded()
        self.sandbox.send({"call": scenario})
        trace = self.sandbox.receive(Trace)
        if trace.ending == "starved":
            raise GraderFailure("This machine is too busy to finish the grading. Nothing was scored; try again.")
        if trace.ending == "real-wait" and not self.real_time:
            self.notes.append(f"Timed on the real clock, where load counts: the code waits on {trace.detail}.")
            self.real_time = True
            self._start_loading()
            return self._run(scenario)
        if trace.ending == "limit" and trace.detail not in ("output", "memory", "threads"):
            self._strikes += PATIENCE // 2 if self.real_time or trace.detail == "stuck" else 1
        if trace.ending == "finished" and trace.cpu_seconds > NOTABLE_CPU_SECONDS and _CPU_ADVICE not in self.notes:
            self.notes.append(_CPU_ADVICE)
        if trace.began is None:
            self._failed_import = trace, scenario.limits
        return trace, scenario.limits
