"""One submission, loaded into a sandbox."""

from typing import Literal

from grader.course.exercise import Exercise
from grader.errors import GraderFailure
from grader.grading.loading import load_for
from grader.inside.protocol.host import Action, HostEvent, Loaded, Paused, Resume, Scenario, Stop, Trace
from grader.sandbox.sandbox import Sandbox
from grader.submission.files import Submission


class Session:
    def __init__(self, sandbox: Sandbox, exercise: Exercise, submission: Submission, real_time: bool) -> None:
        """Starts loading, and does not wait for it."""
        self.sandbox, self.exercise, self.submission = sandbox, exercise, submission
        self._loaded: Loaded | None = None
        sandbox.send(load_for(sandbox, exercise, submission, real_time))

    def wait_until_loaded(self) -> Loaded:
        if self._loaded is None:
            loaded = self.sandbox.receive()
            assert isinstance(loaded, Loaded)
            self._loaded = loaded
        return self._loaded

    @property
    def clock(self) -> Literal["simulated", "real"]:
        return self.wait_until_loaded().clock

    def start(self, scenario: Scenario) -> None:
        self.wait_until_loaded()
        self.sandbox.send(scenario)

    def next_pause(self) -> tuple[list[HostEvent], Paused] | Trace:
        """What has happened when the judge next needs the host, or else the trace of the call."""
        events: list[HostEvent] = []
        while not isinstance(message := self.sandbox.receive(), Paused | Trace):
            assert not isinstance(message, Loaded)
            events.append(message)
        if isinstance(message, Paused):
            return events, message
        if message.ending == "starved":
            raise GraderFailure("This machine is too busy to finish the grading. Nothing was scored; try again.")
        return message

    def abort(self, paused: Paused) -> None:
        """End the call, so that the sandbox can be used again."""
        self.resume([Stop()], Resume(paused.now, None))
        if not isinstance(pause := self.next_pause(), Trace):
            self.abort(pause[1])

    def resume(self, actions: list[Action], resume: Resume) -> None:
        self.sandbox.send(*actions, resume)
